// <regex>, <map> and exceptions together do what they do natively.
// @oracle native
// @compiled
#include <iostream>
#include <map>
#include <regex>
#include <string>

int main() {
    const std::string log =
        "2024-01-05 GET /index.html 200 512\n2024-01-05 POST /api/users 201 48\n"
        "2024-01-06 GET /missing 404 0\nnot a request\n2024-02-11 GET /index.html 200 640\n"
        "2024-02-12 PUT /api/users 500 99999999999999999999\n";
    const std::regex request(R"((\d{4})-(\d\d)-\d\d (GET|POST|PUT) (/[\w./]*) (\d+) (\d+))");
    std::map<std::string, std::map<int, int>> bytes;
    for (std::sregex_iterator match(log.begin(), log.end(), request), end; match != end; ++match) {
        try {
            int size = std::stoi((*match)[6]);
            bytes[(*match)[4]][std::stoi((*match)[5])] += size;
        } catch (const std::out_of_range &) {
            std::cout << "too large: " << (*match)[6] << '\n';
        }
    }
    for (const auto &[path, statuses] : bytes)
        for (auto [status, total] : statuses) std::cout << path << ' ' << status << ' ' << total << '\n';
    std::cout << std::regex_replace(log, std::regex(R"((\d+)-(\d+)-(\d+))"), "$3/$2/$1");

    for (const char *pattern : {"(a|b)*abb", "(unclosed", "[unclosed", "a{2,1}", R"((\w)\1+b)"}) {
        try {
            bool found = std::regex_search("babaabb", std::regex(pattern));
            std::cout << pattern << (found ? " matches\n" : " does not match\n");
        } catch (const std::regex_error &) {
            std::cout << pattern << " is malformed\n";
        }
    }
    try {
        bytes.at("/absent");
    } catch (const std::out_of_range &) {
        std::cout << "absent\n";
    }
}
