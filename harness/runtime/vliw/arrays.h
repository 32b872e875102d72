/* For the main that calls a kernel on the VLIW model. It is pasted after the user's code, so it includes nothing. */
int __vliw_system(int service, int first, int second, int third);

void *cachetrial_array(unsigned bytes);

/* With integers from 1 to below `limit`, which is at most 2^16. */
void cachetrial_fill(void *array, unsigned bytes, unsigned element_bytes, unsigned limit, unsigned seed);
void cachetrial_fill_if_zero(void *array, unsigned bytes, unsigned element_bytes, unsigned limit, unsigned seed);

/* Prints the name and a checksum. */
void cachetrial_show(const char *name, const void *array, unsigned bytes);
