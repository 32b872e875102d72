/* A finite impulse response filter over 16-bit samples, with coefficients in 256ths. */
void fir(int n, int taps, const short h[taps], const short x[n + taps - 1], short y[n])
{
    for (int i = 0; i < n; i++) {
        int sum = 128;
        for (int j = 0; j < taps; j++)
            sum += h[j] * x[i + j];
        y[i] = (short)(sum >> 8);
    }
}
