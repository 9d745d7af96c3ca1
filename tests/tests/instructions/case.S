/* Wraps a sequence as `void name(struct state *)`, which keeps the o32 conventions: it loads the
   registers from the state (see driver.c) and stores them back. */

#ifdef __MIPSEB__
#define LEFT 0
#define RIGHT 3
#else
#define LEFT 3
#define RIGHT 0
#endif

	.set noreorder
	.set nomacro
	.set noat

	.macro registers word, double
	.set offset, 64
	.irp number, 0, 2, 4, 6, 12, 20
	\double $f\number, offset($23)
	.set offset, offset + 8
	.endr
	.irp number, 1, 2, 3, 4, 5, 6, 7, 8, 16, 17, 25
	\word $\number, offset($23)
	.set offset, offset + 4
	.endr
	.endm

	.macro callee_saved word, double
	\double $f20, 48($sp)
	\word $16, 56($sp)
	\word $17, 60($sp)
	\word $22, 64($sp)
	\word $23, 68($sp)
	\word $31, 76($sp)
	.endm

	.macro copy_scratch from, from_offset, to, to_offset
	.irp offset, 0, 4, 8, 12, 16, 20, 24, 28
	lw $15, \from_offset + \offset(\from)
	sw $15, \to_offset + \offset(\to)
	.endr
	.endm

	.macro begin name
	.pushsection .data
	.word \name
	.popsection
	/* The functions that a case calls go in the next subsection, within reach of a branch. */
	.set part, part + 2
	.subsection part
	.type \name, @function
\name:
	addiu $sp, $sp, -80
	callee_saved sw, sdc1
	move $23, $4
	copy_scratch $23, 32, $sp, 16
	registers lw, ldc1
	lw $15, 156($23)
	mthi $15
	lw $15, 160($23)
	mtlo $15
#ifdef FENV
	lw $15, 164($23)
	ctc1 $15, $31
#else
	/* Touching the control register would make this a program that uses fenv.h. */
	.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	c.ult.s $fcc\number, $f\number, $f3
	.endr
#endif
	.endm

	.macro end name
	registers sw, sdc1
	mfhi $15
	sw $15, 156($23)
	mflo $15
	sw $15, 160($23)
#ifdef FENV
	cfc1 $2, $31
	ins $2, $0, 12, 6
	ctc1 $0, $31
#else
	move $2, $0
	.irp number, 0, 1, 2, 3, 4, 5, 6, 7
	ori $3, $2, 1 << \number
	movt $2, $3, $fcc\number
	.endr
#endif
	sw $2, 164($23)
	copy_scratch $sp, 16, $23, 32
	callee_saved lw, ldc1
	jr $31
	addiu $sp, $sp, 80
	.size \name, . - \name
	.endm

	.set part, 0
	.data
	.globl cases
cases:
	.section .rodata
	.balign 4
	.text
