/* The smallest functions, so that a call's own cost is what is measured. */
int add(int a, int b) { return a + b; }

double mix(double a, float b, long long c) { return a + b + (int)c; }

int first(const char *text) { return *text; }

int sum_over(int (*function)(int), int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += function(i);
    return total;
}
