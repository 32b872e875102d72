/* JSON for Modern C++ (Debian: nlohmann-json3-dev): prints, parses, patches and packs documents, and rejects torn ones.
 * Odd inputs are tables of flat records, and even ones are trees with escaped text. */
#include <nlohmann/json.hpp>

#include "input.h"

namespace
{

using nlohmann::json;

std::string text(Input &input)
{
    static const char *const pieces[] = {"ka", "lo", "mi", "su", "te", "\"", "\n", "\xC3\xA9", "\xE2\x82\xAC"};
    std::string made;
    for (int count = input_between(&input, 1, 5); count > 0; count--)
        made += pieces[input_between(&input, 0, input.is_odd ? 4 : 8)];
    return made;
}

json table(Input &input)
{
    json rows = json::array();
    for (int id = 0; id < 12; id++)
        rows.push_back({{"id", id},
                        {"name", text(input)},
                        {"price", input_share(&input) * 100},
                        {"stock", input_between(&input, -5, 70000)},
                        {"sold", id % 3 == 0}});
    return rows;
}

json tree(Input &input, int depth)
{
    switch (depth > 0 ? input_between(&input, 4, 5) : input_between(&input, 0, 3)) {
    case 0:
        return nullptr;
    case 1:
        return input_between(&input, -1000, 1000);
    case 2:
        return input_between(&input, 0, 4000) / 8.0;
    case 3:
        return text(input);
    case 4:
        return json::array({tree(input, depth - 1), tree(input, depth - 1), tree(input, 0)});
    default:
        json members;
        for (int count = 0; count < 3; count++) {
            const std::string key = "k" + text(input);
            members[key] = tree(input, depth - 1);
        }
        return members;
    }
}

json document(Input &input)
{
    return input.is_odd ? table(input) : tree(input, 4);
}

bool is_rejected(const std::string &torn)
{
    try {
        return json::parse(torn).is_discarded();
    } catch (const json::parse_error &) {
        return true;
    }
}

uint64_t process(Input &input, uint64_t sum)
{
    const json before = document(input), after = document(input);
    const std::string printed = before.dump(input.is_odd ? -1 : 2, ' ', true);
    require(json::parse(printed) == before, "parsing what was printed");
    require(is_rejected(printed.substr(0, printed.size() / 4)), "rejecting a torn document");
    require(before.patch(json::diff(before, after)) == after, "patching");
    const std::vector<uint8_t> packed = json::to_cbor(before);
    require(json::from_cbor(packed) == before, "unpacking");

    const json leaves = before.flatten();
    double total = 0;
    for (const json &leaf : leaves)
        total += leaf.is_number() ? leaf.get<double>() : 0;
    if (input.is_shown)
        printf("%s\n{\"leaves\": %zu, \"total\": %.3f}\n", printed.c_str(), leaves.size(), total);
    return checksum_add(checksum_add(sum, printed.data(), printed.size()), packed.data(), packed.size()) +
           leaves.size();
}

} // namespace

int main(int argc, char **argv)
{
    Input input = input_read(argc, argv);
    uint64_t sum = 0;
    for (int count = 0; count < 6 * input.scale; count++)
        sum = process(input, sum);
    printf("{\"checksum\": \"%016llx\"}\n", static_cast<unsigned long long>(sum));
    return 0;
}
