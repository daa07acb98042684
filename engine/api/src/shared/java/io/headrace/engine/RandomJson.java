package io.headrace.engine;

import java.util.Random;
import java.util.StringJoiner;

/** Seeded JSON, sound or slightly broken. */
public final class RandomJson {
    private static final String[] ATOMS = {
        "0",
        "-0",
        "12",
        "-3.25",
        "1e9",
        "2.5E-3",
        "12345678901234567890123",
        "true",
        "false",
        "null",
        "\"\"",
        "\"plain text that is long\"",
        "\"Łódź 東京 🙂\"",
        "\"a\\\"b\\\\c\\n\\u00e9\\/\"",
        "\"  { [ , : \""
    };
    private static final String[] SPACES = {"", "", "", " ", "\n", "\r\n  ", "\t"};
    private static final String NOISE = "{}[],:\"\\ 0-.eEtu\n\t\u0001x";

    private final Random random;

    public RandomJson(long seed) {
        random = new Random(seed);
    }

    public String value(int depth) {
        int kind = random.nextInt(depth == 0 ? 1 : 3);
        if (kind == 0) {
            return ATOMS[random.nextInt(ATOMS.length)];
        }
        StringJoiner members =
                kind == 1 ? new StringJoiner(",", "[", space() + "]") : new StringJoiner(",", "{", space() + "}");
        for (int i = random.nextInt(4); i > 0; i--) {
            members.add(space()
                    + (kind == 1 ? "" : "\"k" + i + "\"" + space() + ":" + space())
                    + value(depth - 1)
                    + space());
        }
        return members.toString();
    }

    /** The text with one character dropped, added or replaced. */
    public String mutate(String json) {
        int at = json.offsetByCodePoints(0, random.nextInt(json.codePointCount(0, json.length())));
        String added = random.nextInt(3) == 0 ? "" : String.valueOf(NOISE.charAt(random.nextInt(NOISE.length())));
        return json.substring(0, at) + added + json.substring(json.offsetByCodePoints(at, random.nextInt(2)));
    }

    private String space() {
        return SPACES[random.nextInt(SPACES.length)];
    }
}
