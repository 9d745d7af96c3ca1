// @configs zig-O2
// @status 132
// @stderr dev.nestedvm.IllegalInstructionFault
int main(void) {
    __asm__ volatile(".word 0x0000003f");
    return 0;
}
