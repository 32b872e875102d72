/* May be included again after NDEBUG changes. */
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_failed(__FILE__, __LINE__, #condition))
#endif
#define static_assert _Static_assert

_Noreturn void __assert_failed(const char *file, int line, const char *condition);
