plugins {
    application
    id("dev.nestedvm") version "@VERSION@"
}

repositories { mavenLocal() }

nestedvm {
    source("lib.elf") {
        className = "com.acme.Kotlin"
        exports.add("answer")
    }
}

application { mainClass = "com.acme.Kotlin" }
