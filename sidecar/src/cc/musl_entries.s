# Two assembly functions of musl expect their own address in t9. zig assembles them as if they did
# not, so its linker adds no stub for callers that are not position-independent. These are the stubs.
        .set    noreorder
        .macro  stub name
        .section .text.__wrap_\name, "ax"
        .globl  __wrap_\name
        .hidden __wrap_\name
        .type   __wrap_\name, @function
__wrap_\name:
        lui     $25, %hi(__real_\name)
        j       __real_\name
        addiu   $25, $25, %lo(__real_\name)
        .size   __wrap_\name, . - __wrap_\name
        .endm

        stub    sigsetjmp
        stub    pipe
