#!/bin/sh
# Prints assembly that embeds the files named, as the table that harness/base/resource.c reads.
set -eu
echo '.section .data.rel.ro,"aw"; .balign 8; .globl embedded_files; .type embedded_files, %object'
echo 'embedded_files:'
for path; do
    echo '.quad 1f, 2f'
    echo ".pushsection .rodata; 1: .asciz \"$path\"; 2: .incbin \"$path\"; .byte 0; .popsection"
done
echo '.quad 0, 0'
echo '.section .note.GNU-stack,"",%progbits'
