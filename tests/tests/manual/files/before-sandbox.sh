mkdir photos thumbnails
nestedvm cc hello.c -o tool.elf
nestedvm translate tool.elf --class com.acme.Convert -o tool.jar
