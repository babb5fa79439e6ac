#include "tests/client/database.h"

namespace {

// The stems and words of one text, in a database of the given encoding.
std::string words_in(const std::string& encoding, const std::string& language, const std::string& body) {
  Session admin("dbname=postgres options=-cclient_min_messages=warning");
  admin.run("DROP DATABASE IF EXISTS topic_encoding WITH (FORCE)");
  admin.run("CREATE DATABASE topic_encoding TEMPLATE template0 LOCALE 'C' ENCODING '" + encoding + "'");
  Session db("dbname=topic_encoding client_encoding=UTF8");
  db.run("CREATE EXTENSION pg_influence");
  db.run("CREATE TABLE texts AS SELECT 1 AS item, text '" + body + "' AS body");
  db.run("CREATE TABLE words AS SELECT * FROM calt_topic_words('texts', 1, '" + language + "')");
  return db.value(
      "SELECT feature || ': ' || string_agg(stem, ' ' ORDER BY rank)"
      " FROM calt_topics('texts', topic_words => 'words') JOIN words USING (feature) GROUP BY feature");
}

TEST(TopicEncodings, GiveTheSameWordsAsUtf8) {
  for (const char* encoding : {"UTF8", "WIN1251", "KOI8R"}) {
    EXPECT_EQ(words_in(encoding, "russian", "Кошки И кошки, кошка и Москва"), "кошки Москва: кошк москв") << encoding;
  }
  EXPECT_EQ(words_in("LATIN1", "french", "Été: ces fenêtres, la fenêtre, des fenêtres"), "fenêtres: fenêtr");
  EXPECT_EQ(words_in("EUC_JP", "simple", "音楽、音楽。東京"), "音楽 東京: 音楽 東京");
  EXPECT_EQ(words_in("SQL_ASCII", "simple", "café café thé"), "café thé: café thé");
}

TEST(TopicEncodings, MayLackAFoldedLetter) {
  EXPECT_EQ(words_in("EUC_CN", "simple", "ⅡⅢ 天气天气"), "天气 ⅡⅢ: 天气 iiiii");
  EXPECT_EQ(words_in("LATIN1", "simple", "µm µM µm"), "µm: µm");
  EXPECT_EQ(words_in("LATIN5", "turkish", "IŞIK ışık"), "ışık: ışık");
}

TEST(TopicEncodings, SkipACharacterThatUnicodeLacks) {
  EXPECT_EQ(words_in("EUC_CN", "simple", R"(ab' || E'\xa2\xa1' || 'cd' || E'\xa2\xa1' || 'ab)"), "ab cd: ab cd");
}

TEST(TopicEncodings, ReadEveryCharacter) {
  for (const std::string encoding : {"EUC_CN", "EUC_JP", "EUC_KR", "LATIN1", "LATIN5", "WIN1253", "WIN874"}) {
    words_in(encoding, "simple", "one");
    Session db("dbname=topic_encoding");
    db.run(R"(CREATE FUNCTION letter(code int) RETURNS text LANGUAGE plpgsql AS $$
      BEGIN
        RETURN convert_from(convert_to(unistr('\' || lpad(to_hex(code), 4, '0')), 'UTF8'), 'UTF8');
      EXCEPTION WHEN untranslatable_character THEN RETURN NULL;
      END $$;
      CREATE TABLE letters AS SELECT 1 AS item, repeat(letter(code), 2) AS body FROM generate_series(160, 65533) code
      WHERE code NOT BETWEEN 55296 AND 57343)");
    for (const std::string language : {"simple", "english"}) {
      EXPECT_GT(db.value<int>("SELECT count(*) FROM calt_topic_words('letters', 1, '" + language + "')"), 20)
          << encoding;
    }
  }
}

}  // namespace
