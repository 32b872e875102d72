// Heap blocks that are allocated far from the variables that own them.
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <vector>

struct Particle {
    double x, y;
    int kind;
};

class Matrix
{
  public:
    explicit Matrix(std::size_t side) : side(side), cells(side * side, 1)
    {
    }
    float sum() const
    {
        float total = 0;
        for (float cell : cells)
            total += cell;
        return total;
    }

  private:
    std::size_t side;
    std::vector<float> cells;
};

static void *checked(std::size_t bytes)
{
    void *block = std::malloc(bytes);
    if (!block)
        throw std::runtime_error("no memory");
    return block;
}

static __attribute__((noinline)) int reserve(char **out, std::size_t bytes)
{
    *out = static_cast<char *>(std::malloc(bytes));
    return !*out;
}

template <typename T> __attribute__((noinline)) static double fill(T *values, std::size_t count)
{
    for (std::size_t i = 0; i < count; i++)
        values[i] = static_cast<T>(i % 5);
    if (count == 7)
        throw std::runtime_error("seven");
    return values[count / 2];
}

int main(int argc, char **)
{
    const std::size_t n = 1000 * static_cast<std::size_t>(argc);
    std::vector<double> left(n), right(2 * n);
    std::vector<Particle> particles;
    particles.resize(n);
    Matrix first(n / 10);
    Matrix second(n / 20);
    int *plain = new int[n];
    auto owned = std::make_unique<short[]>(n);
    long *wrapped = static_cast<long *>(checked(n * sizeof(long)));
    char *text;
    const int status = reserve(&text, n);
    if (status || fill(text, n) > 0)
        return 1;
    double sum = fill(left.data(), n) + fill(right.data(), 2 * n) + fill(plain, n) + fill(owned.get(), n) +
                 fill(wrapped, n) + first.sum() + second.sum();
    try {
        sum += fill(plain, 7);
    } catch (const std::runtime_error &) {
        for (Particle &particle : particles)
            sum += particle.x + 1;
    }
    std::printf("%.0f\n", sum);
    delete[] plain;
    std::free(wrapped);
    std::free(text);
}
