//! The build scripts that the manual shows.

use anyhow::Result;
use nestedvm_tests::builds::{Builds, Project, VERSION};
use nestedvm_tests::manual::Page;
use nestedvm_tests::{Build, sidecar, tools};

use crate::support::{Log, answer_elf, example_project, jar_listing};

const CODEC: &str = "int codec_version(void) { return 1; }";

/// An example's project, with the files that the snippets name.
fn project(example: &str) -> Result<Project> {
    let project = example_project(example)?;
    project.write("codec.c", CODEC)?;
    project.add("reference.elf", &answer_elf(1)?)?;
    Ok(project)
}

pub fn gradle(builds: &Builds) -> Result<()> {
    let (page, project) = (Page::read("docs/gradle.md")?, project("gradle")?);
    let blocks = page.blocks("groovy");
    project.write("settings.gradle", format!("{}rootProject.name = 'manual'", blocks[0]))?;
    let executable = format!("'{}'", sidecar()?.display());
    let script = blocks[1..].concat().replace("'nestedvm'", &executable);
    let compiler =
        format!("tasks.withType(Exec) {{ environment 'NESTEDVM_CC', '{}' }}", tools::zig()?.display());
    project.write("build.gradle", script.replace("'/opt/nestedvm/bin/nestedvm'", &executable) + &compiler)?;
    project.write("src/main/java/module-info.java", page.blocks("java")[0])?;
    Log::of_success(builds.gradle(&project)?.args(["jar", "testClasses"]))?;
    jar_listing(&project.path("build/libs/manual.jar"))?
        .has("com/acme/Codec.class\nnestedvm/lib/Lib.class")?;

    let readme = Page::read("README.md")?;
    project.write("build.gradle", readme.blocks("groovy")[0])?;
    Log::of_success(builds.gradle(&project)?.arg("classes")).map(drop)
}

pub fn gradle_kotlin(builds: &Builds) -> Result<()> {
    let (page, project) = (Page::read("docs/gradle.md")?, project("gradle")?);
    let library = Build::from_text("zig-O2-g", "codec.c", &format!("{CODEC} int main() {{}}"))?;
    project.add("codec.elf", &library.flags(["-Wl,-u,codec_version"]).executable()?)?;
    std::fs::remove_file(project.path("build.gradle"))?;
    let plugins = format!(
        "plugins {{ id(\"dev.nestedvm\") version \"{VERSION}\" }}\nrepositories {{ mavenLocal() }}\n"
    );
    project.write("build.gradle.kts", plugins + &page.blocks("kotlin").concat())?;
    Log::of_success(builds.gradle(&project)?.arg("translateElf"))?.ran(":translateElf").map(drop)
}

pub fn maven(builds: &Builds) -> Result<()> {
    let (page, project) = (Page::read("docs/maven.md")?, project("maven")?);
    let head = "<modelVersion>4.0.0</modelVersion>\
                <groupId>com.acme</groupId><artifactId>manual</artifactId><version>1</version>";
    project.write("pom.xml", format!("<project>{head}{}</project>", page.blocks("xml")[0]))?;
    Log::of_success(builds.maven(&project)?.arg("generate-sources"))?.has("Generated com.acme.Lib").map(drop)
}
