/* A path tracer, with the small functions and virtual calls of ordinary C++. Odd inputs are matt boxes, and even ones
 * spheres of glass and metal. `show` lists the solids and how far each first ray gets. It also makes every surface
 * white under an even sky, where the light must come to 1. */
#include "input.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

namespace
{

constexpr double NEAR = 1e-7, FAR = 1e30;
constexpr int SIDE = 16, SAMPLES = 12, SHAPES = 40, MOST_BOUNCES = 200;

struct Vector {
    double x, y, z;
    double operator[](int axis) const
    {
        return axis == 0 ? x : axis == 1 ? y : z;
    }
    Vector operator+(Vector other) const
    {
        return {x + other.x, y + other.y, z + other.z};
    }
    Vector operator-(Vector other) const
    {
        return {x - other.x, y - other.y, z - other.z};
    }
    Vector operator*(Vector other) const
    {
        return {x * other.x, y * other.y, z * other.z};
    }
    Vector operator*(double factor) const
    {
        return {x * factor, y * factor, z * factor};
    }
    double dot(Vector other) const
    {
        return x * other.x + y * other.y + z * other.z;
    }
    Vector unit() const
    {
        return *this * (1 / std::sqrt(dot(*this)));
    }
    Vector mirrored(Vector normal) const
    {
        return *this - normal * (2 * dot(normal));
    }
};
constexpr Vector WHITE = {1, 1, 1};

Vector in_cube(Input &input)
{
    return Vector{input_share(&input), input_share(&input), input_share(&input)} * 2 - WHITE;
}

struct Ray {
    Vector origin, direction;
    Vector at(double distance) const
    {
        return origin + direction * distance;
    }
};

struct Material {
    virtual ~Material() = default;
    virtual Vector scatter(Vector direction, Vector normal, Input &input) const = 0;
};

struct Matt : Material {
    Vector scatter(Vector, Vector normal, Input &input) const override
    {
        return (normal + in_cube(input).unit() * 0.999).unit();
    }
};

struct Metal : Material {
    Vector scatter(Vector direction, Vector normal, Input &) const override
    {
        return direction.mirrored(normal);
    }
};

struct Glass : Material {
    Vector scatter(Vector direction, Vector normal, Input &input) const override
    {
        const bool is_entering = direction.dot(normal) < 0;
        const Vector facing = is_entering ? normal : normal * -1;
        const double ratio = is_entering ? 1 / 1.5 : 1.5, cosine = -direction.dot(facing);
        const double square = 1 - ratio * ratio * (1 - cosine * cosine);
        if (square < 0 || input_share(&input) < 0.04 + 0.96 * std::pow(1 - cosine, 5))
            return direction.mirrored(facing);
        return (direction * ratio + facing * (ratio * cosine - std::sqrt(square))).unit();
    }
};

struct Bounds {
    Vector low, high;
    /* The distance at which the ray enters, which is negative from inside; FAR if it misses. */
    double entry(const Ray &ray) const
    {
        double enters = -FAR, leaves = FAR;
        for (int axis = 0; axis < 3; axis++) {
            const double a = (low[axis] - ray.origin[axis]) / ray.direction[axis];
            const double b = (high[axis] - ray.origin[axis]) / ray.direction[axis];
            enters = std::max(enters, std::min(a, b));
            leaves = std::min(leaves, std::max(a, b));
        }
        return enters <= leaves && leaves > NEAR ? enters : FAR;
    }
};

struct Solid;
struct Hit {
    double distance = FAR;
    const Solid *solid = nullptr;
};

struct Shape {
    Bounds bounds{};
    virtual ~Shape() = default;
    virtual void intersect(const Ray &ray, Hit &hit) const = 0;
};
using Shapes = std::vector<std::unique_ptr<Shape>>;

struct Solid : Shape {
    Vector centre{}, colour{};
    double radius = 0;
    const Material *material = nullptr;
    virtual double distance(const Ray &ray) const = 0;
    virtual Vector normal(Vector offset) const = 0;
    void intersect(const Ray &ray, Hit &hit) const override
    {
        const double found = distance(ray);
        if (found > NEAR && found < hit.distance)
            hit = {found, this};
    }
};

struct Sphere : Solid {
    double distance(const Ray &ray) const override
    {
        const Vector to = centre - ray.origin;
        const double along = to.dot(ray.direction), square = radius * radius - to.dot(to) + along * along;
        if (square < 0)
            return FAR;
        return along - std::sqrt(square) > NEAR ? along - std::sqrt(square) : along + std::sqrt(square);
    }
    Vector normal(Vector offset) const override
    {
        return offset.unit();
    }
};

struct Box : Solid {
    double distance(const Ray &ray) const override
    {
        return bounds.entry(ray);
    }
    Vector normal(Vector offset) const override
    {
        const Vector face = offset * ((1 + NEAR) / radius);
        return Vector{std::trunc(face.x), std::trunc(face.y), std::trunc(face.z)}.unit();
    }
};

/* A node of the hierarchy of bounding boxes. */
struct Group : Shape {
    std::unique_ptr<Shape> left, right;
    void intersect(const Ray &ray, Hit &hit) const override
    {
        if (bounds.entry(ray) >= hit.distance)
            return;
        left->intersect(ray, hit);
        right->intersect(ray, hit);
    }
};

std::unique_ptr<Shape> grouped(Shapes::iterator first, Shapes::iterator last, int axis)
{
    if (last - first == 1)
        return std::move(*first);
    std::sort(first, last, [axis](const auto &a, const auto &b) { return a->bounds.low[axis] < b->bounds.low[axis]; });
    auto group = std::make_unique<Group>();
    group->left = grouped(first, first + (last - first) / 2, (axis + 1) % 3);
    group->right = grouped(first + (last - first) / 2, last, (axis + 1) % 3);
    const Bounds &a = group->left->bounds, &b = group->right->bounds;
    group->bounds = {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y), std::min(a.low.z, b.low.z)},
                     {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y), std::max(a.high.z, b.high.z)}};
    return group;
}

/* Each solid has a cell of a grid to itself, so that none encloses the light in another. */
std::unique_ptr<Shape> scene(Input &input)
{
    static const Matt matt;
    static const Metal metal;
    static const Glass glass;
    const Material *const materials[] = {&matt, &metal, &glass, &glass};
    Shapes shapes;
    for (int cell = 0; cell < SHAPES; cell++) {
        const bool is_box = input_share(&input) < (input.is_odd ? 0.8 : 0.1);
        std::unique_ptr<Solid> solid =
            is_box ? std::unique_ptr<Solid>(std::make_unique<Box>()) : std::make_unique<Sphere>();
        const int row = cell / 4 % 4, layer = cell / 16;
        solid->centre = Vector{cell % 4 - 1.5, row - 1.5, layer + 4.0} + in_cube(input) * 0.1;
        solid->radius = 0.25 + 0.14 * input_share(&input);
        solid->bounds = {solid->centre - WHITE * solid->radius, solid->centre + WHITE * solid->radius};
        solid->colour = input.is_shown ? WHITE : WHITE * 0.7 + in_cube(input) * 0.25;
        solid->material = materials[input_between(&input, 0, is_box ? !input.is_odd : 3)];
        if (input.is_shown)
            printf("solid %d %.17g %.17g %.17g %.17g\n", is_box, solid->centre.x, solid->centre.y, solid->centre.z,
                   solid->radius);
        shapes.push_back(std::move(solid));
    }
    return grouped(shapes.begin(), shapes.end(), 0);
}

Vector trace(const Shape &world, Ray ray, Input &input, long &bounces)
{
    Vector carried = WHITE;
    for (int bounce = 0; bounce < MOST_BOUNCES; bounce++, bounces++) {
        Hit hit;
        world.intersect(ray, hit);
        if (input.is_shown && bounce == 0)
            printf("ray %.17g %.17g %.17g %.17g\n", ray.direction.x, ray.direction.y, ray.direction.z, hit.distance);
        if (!hit.solid)
            return carried * (input.is_shown ? 1 : 1 + ray.direction.y / 2);
        const Vector point = ray.at(hit.distance);
        ray = {point, hit.solid->material->scatter(ray.direction, hit.solid->normal(point - hit.solid->centre), input)};
        carried = carried * hit.solid->colour;
    }
    return {0, 0, 0};
}

} // namespace

int main(int argc, char **argv)
{
    Input input = input_read(argc, argv);
    for (int frame = 0; frame < input.scale; frame++) {
        const std::unique_ptr<Shape> world = scene(input);
        Vector light = {0, 0, 0};
        long bounces = 0;
        for (int sample = 0; sample < SIDE * SIDE * SAMPLES; sample++) {
            const int pixel = sample / SAMPLES, row = pixel / SIDE;
            const Vector aim = {(pixel % SIDE + input_share(&input)) / SIDE - 0.5,
                                (row + input_share(&input)) / SIDE - 0.5, 1};
            light = light + trace(*world, {{0, 0, 0}, aim.unit()}, input, bounces) * (1.0 / (SIDE * SIDE * SAMPLES));
        }
        printf("light %.4f %.4f %.4f bounces %ld\n", light.x, light.y, light.z, bounces);
    }
    return 0;
}
