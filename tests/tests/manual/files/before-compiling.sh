# One small project for each build system.
cp hello.c tool.c
echo 'tool: tool.c' >Makefile
printf '#!/bin/sh\n$CC hello.c -o probe\n' >configure
chmod +x configure
printf 'cmake_minimum_required(VERSION 3.13)\nproject(codec C)\nadd_library(codec codec.c)\n' >CMakeLists.txt
