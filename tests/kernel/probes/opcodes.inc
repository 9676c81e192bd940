# SPDX-License-Identifier: GPL-2.0-only
# Instructions of each class that x86-64's uprobes treat apart, for opcodes.c.
# A row probes \insn, and runs from \before until a signal comes.
.macro row insn, before="", after="", traits=0
	.subsection 3
	.long 7f - opcode_image, 8f - opcode_image, 6f - opcode_image, \traits
	.subsection 2
7:	\before
8:	\insn
	\after
	ud2
9:	ud2
6:	.asciz "\insn"
.endm

.macro vector insn, traits=0
	row "\insn", "movups word(%rip), %xmm0; movups word+16(%rip), %xmm1", "movups %xmm0, word(%rip)", \traits
.endm

.pushsection .text
probed_leaf: ret
# Without its prefix, this would be a jump.
probed_vpor:
	vmovq %rdi, %xmm0
	vmovq %rsi, %xmm1
vpor_itself:
	vpor %xmm1, %xmm0, %xmm0
	vmovq %xmm0, %rax
	ret
.popsection
.pushsection .rodata
.subsection 3
.balign 4
opcode_rows:
.subsection 2
.balign 4096
opcode_image: .skip 640
word: .skip 4096 - 640
earlier: ud2

# A RIP-relative operand is rewritten to use a register that is otherwise idle.
.irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	row "xadd %\r, word(%rip)"
	row "push %\r"
.endr
.irp r, ah, dh, bh, sil, si, esi, edi
	row "xchg %\r, word(%rip)"
.endr
.irp op, mulq, imulq, divq, idivq, mulb, divl, negq, incw, pushq, popq, cmpxchg8b, sete
	row "\op word(%rip)", "mov $1, %edx"
.endr
.irp op, "lea", "imul $77,", "cmovz", "movzbq", "popcnt", "crc32q"
	row "\op word(%rip), %rsi"
.endr
row "lea 9f(%rip), %rdi"
row "movl $0x12345678, word(%rip)"
row "shlq %cl, word(%rip)"
row "cmpxchg %rsi, word(%rip)", "mov word(%rip), %rax"
.irp r, rax, rbx, rsi, rdi, r14, r15
	row "andn word(%rip), %\r, %rsi"
	row "andn word(%rip), %\r, %rdi"
	row "mulx word(%rip), %\r, %rcx"
.endr

# These are mov and andn with the B bit, which means nothing without a base.
row ".byte 0x49, 0x8b, 0x35; .long word - . - 4"
row ".byte 0xc4, 0xc2, 0xf8, 0xf2, 0x0d; .long word - . - 4"
vector "paddb word(%rip), %xmm0"
vector "pshufb word(%rip), %xmm0"
vector "palignr $3, word(%rip), %xmm0"
vector "vpaddb word(%rip), %xmm1, %xmm0"
vector "{evex} vpaddd word(%rip), %xmm1, %xmm0", REFUSABLE

# Branches, pushes and nops are emulated.
.irp cc, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g
	row "j\cc 9f", , , EACH_FLAG
	row "{disp32} j\cc earlier", , , EACH_FLAG
.endr
.irp op, jmp, "{disp32} jmp", ".byte 0xf2; jmp", call, loop, loope, loopne, jrcxz
	row "\op 9f"
.endr
row "jrcxz 9f", "xor %ecx, %ecx"
row "jmp 5b", "jmp 8f; 5: ud2"
row "call earlier"
.irp op, "jmp *%rax", "call *%rax", "jmp *word(%rip)", "call *word(%rip)", "call *(%rsp)", ret, "ret $24", "rep ret"
	row "\op", "lea 9f(%rip), %rax; push %rax; mov %rax, word(%rip)"
.endr
.irp op, "push %si", ".byte 0x48, 0x56", "push $-2", "pop %rsi", "enter $16, $0", nop, "xchg %ax, %ax", "xchg %rax, %r8", "xchg %eax, %r8d", "mov %eax, %eax", "mov %rsi, %rsi", "mov %rsi, %r14", "lea (%rsi), %esi", "lea 1(%rsi), %rsi", "nopl (%rax)", "nopl 8(%rax,%rax)", endbr64, stc, std, lahf, "adc %rsi, %rdi", "mov %fs:0, %rax"
	row "\op"
.endr

# Its first hit turns this nop into a call, unless it crosses a page.
.macro long_nop before
	row ".byte 0x66, 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0", "\before", , STEPLESS|REFUSABLE
.endm
long_nop
long_nop "jmp 8f; .balign 4096; .skip 4090"
row "movabs $0x1122334455667788, %rax", "jmp 8f; .balign 4096; .skip 4093"

# The callee has a return probe, whose trampoline may use three dead words.
row "call *opcode_image+CALLEE(%rip)", , "push %rax; push %rax; push %rax", STEPLESS

row "popf", "push $0x8d5"
row "popf", "push $0x100", "nop; nop"
row "rep movsb", "lea word(%rip), %rsi; lea 9(%rsi), %rdi; mov $3, %ecx", , REPEATS

# A signal must name the place of the instruction, and not of its copy.
.irp op, ud2, "mov %rsi, 9f(%rip)", "movaps word+1(%rip), %xmm0", "mov (%rbx), %rax", "mov 8, %rax", "jmp *8"
	row "\op"
.endr
row nop, , int3
row "divq word(%rip)", "movq $0, word(%rip)"
.irp op, "call 9f", "call *%rax", "push %rax", ret
	row "\op", "lea 9f(%rip), %rax; mov $64, %esp"
.endr

# The kernel knows that it cannot step these.
.irp op, "int $4", hlt, cli, "mov %eax, %ss", ".byte 0x06", ".byte 0x66, 0xeb, 2"
	row "\op", "mov %ss, %eax", "inc %esi", REFUSED
.endr
.irp prefix, lock, ds
	row "\prefix incq word(%rip)", , , REFUSABLE
.endr

# In a 64-bit task, 32-bit code cannot reach a copy, so these are emulated ones.
.irp op, "push %rsi", "call 9f", "jmp 9f"
	row "\op", , , NARROW|REFUSABLE
.endr
opcode_image_end:
.subsection 3
opcode_rows_end:

# The code of a 32-bit program. It exits with 3 times 14.
.code32
narrow_code:
	xor %ebx, %ebx
	mov $3, %ecx
1:	call narrow_function
	loop 1b
	mov $1, %eax
	int $0x80
narrow_function:
	inc %ebx
	add $13, %ebx
	ret
narrow_code_end:
.code64
.popsection
