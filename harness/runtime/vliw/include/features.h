/* Every header of the host's C library starts by including this one. */
#error "this system header is not in the VLIW model's C library, whose headers docs/preload.md lists"
