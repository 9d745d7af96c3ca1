nestedvm cc --library codec.c -o lib.elf
