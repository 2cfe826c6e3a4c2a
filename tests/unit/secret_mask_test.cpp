#include <fmt/format.h>
#include <random>

#include "protocol/secrets.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("a variable's name tells whether it holds a secret") {
  for (const char* name :
       {"GH_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "npm_config_authToken", "SSHPASS",
        "MYSQL_PWD", "SLACK_WEBHOOK_URL", "TOKEN_FOR_CI"})
    CHECK(protocol::is_secret_name(name));
  for (const char* name : {"PWD", "OLDPWD", "MAX_TOKENS", "TOKENIZERS_PARALLELISM", "SSH_AUTH_SOCK",
                           "GIT_AUTHOR_NAME", "TOKEN_FILE", "GIT_ASKPASS", "PATH"})
    CHECK_FALSE(protocol::is_secret_name(name));
}

TEST_CASE("a secret is masked by its shape, and other text is left alone") {
  const protocol::secret_mask mask;
  const std::string body(20, 'A');
  CHECK(mask.masked("key AKIA" + body + ", glpat-" + body + ".") == "key ***, ***.");
  CHECK(mask.masked("git clone https://ci:p@ss@host/a@b") == "git clone https://***@host/a@b");
  CHECK(mask.masked(R"({"api_key": "abc123"} --password=letmein)") ==
        R"({"api_key": "***"} --password=***)");
  CHECK(mask.masked("+ mysql -uroot -pletmein db; mkdir -p results") ==
        "+ mysql -uroot -p*** db; mkdir -p results");
  CHECK(mask.masked("docker login -u ci -p letmein host") == "docker login -u ci -p *** host");
  CHECK(mask.masked("aws configure set aws_secret_access_key abcDEF123/456xyz") ==
        "aws configure set aws_secret_access_key ***");
  const std::string end = "-----END RSA PRIVATE KEY-----";
  CHECK(mask.masked("-----BEGIN RSA PRIVATE KEY-----\nAB\nCD\n" + end) ==
        "-----BEGIN RSA PRIVATE KEY-----\n***\n" + end);
  CHECK(mask.masked("AB\nCD\n" + end) == "***" + end);
  for (const char* text :
       {"unexpected token: identifier", "time per token: 12.3456ms", "TOKEN=$OTHER_ONE",
        "ssh://nvidia@orin:22", "ssh login1 -p 2222", "first_token 123.456789012ms",
        "eos_token max_length=4096", "SORT_KEY=uint64_t", "task-0123456789abcdef0123456789",
        "hf_hub_download_with_many_more_retries failed"})
    CHECK(mask.masked(text) == text);
}

TEST_CASE("no cut through a text shows a piece of its secret") {
  std::mt19937 random(24);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int trial = 0; trial < 200; ++trial) {
    std::string secret;
    for (std::size_t left = 8 + random() % 40; left > 0; --left)
      secret += static_cast<char>('A' + random() % 26);
    protocol::secret_mask mask;
    mask.add_variable("API_TOKEN=" + secret);
    const std::string text = fmt::format("first {0}{0} then{0} last", secret);
    const std::string end = mask.masked_end(text, 5 + random() % text.size());
    CAPTURE(text, end);
    CHECK(std::string("first *** then*** last").ends_with(end));
  }
}

}  // namespace
}  // namespace gpusweep::test
