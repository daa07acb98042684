package io.headrace.plugins.formats.csv;

import io.headrace.engine.Names;
import io.headrace.engine.config.Written;

/** What parts the cells of a CSV row: one ASCII character, or {@code tab}. */
public record Delimiter(char character) implements Written {
    public static Delimiter parse(String text) {
        String one = switch (text) {
            case "tab", "\\t" -> "\t";
            case "semicolon" -> ";";
            default -> text;
        };
        if (!one.matches("[\\x01-\\x7F&&[^\"\\r\\n\\p{Alnum}]]")) {
            throw new IllegalArgumentException(
                    Names.quote(text) + " is not a delimiter. Write one ASCII sign, or tab or semicolon.");
        }
        return new Delimiter(one.charAt(0));
    }

    @Override
    public String toString() {
        return character == '\t' ? "tab" : Character.toString(character);
    }
}
