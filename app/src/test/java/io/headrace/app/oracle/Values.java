package io.headrace.app.oracle;

import io.headrace.app.oracle.Table.Column;
import java.util.List;

/** Makes SQL literals. They are awkward, but every target can hold them. */
final class Values {
    /** Random letters do not compress, so this many exceed PostgreSQL's 2 KB threshold for TOAST. */
    private static final int TOASTED_CHARS = 2600;

    private static final List<String> TEXTS = List.of(
            "",
            " ",
            "plain",
            "tab\there",
            "line\nbreak\r\n",
            "back\\slash\\",
            "\\N",
            "\\.",
            "it's \"quoted\"",
            "NULL",
            "😀 𝄞",
            "naïve Ünï 漢字",
            "trailing  ",
            "007",
            "1e3",
            "true",
            "2024-02-29",
            "{\"a\":1}",
            "a,b;%_?");
    private static final List<String> CODES = List.of("k%d", "K%d", "k%d ", "ķ%d", "😀%d", "😁%d", "'\\\t%d");

    private final Scene scene;

    Values(Scene scene) {
        this.scene = scene;
    }

    /** A text key. Different ids give keys that the column tells apart, though another collation might not. */
    String code(Table table, int id) {
        boolean isSimilar = scene.allows(Kind.SIMILAR_KEYS)
                && !table.column("code").orElseThrow().ignoresCase();
        return scene.sql.literal(CODES.get(id % CODES.size()).formatted(isSimilar ? id / CODES.size() : id));
    }

    String region() {
        return scene.dice.pick("'eu'", "'eu'", "'eu'", "'us'", "'us'", "'EU'", "NULL");
    }

    String any(Column column, boolean mayBeLarge) {
        if (column.isNullable() && scene.dice.oneIn(6)) {
            return "NULL";
        }
        if (column.type() == ColumnType.TEXT && mayBeLarge && scene.dice.oneIn(2)) {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < TOASTED_CHARS; i++) {
                text.append((char) scene.dice.between('a', 'z'));
            }
            return scene.sql.literal(text + scene.dice.pick(TEXTS));
        }
        return column.type() == ColumnType.ENUM
                ? scene.sql.literal(scene.dice.pick(column.labels()))
                : constant(column.type());
    }

    /** A short value that is not null. An enum has none, because its labels change. */
    String constant(ColumnType type) {
        Dice dice = scene.dice;
        String small = String.valueOf(dice.between(-999, 999));
        return switch (type) {
            case SMALLINT -> dice.pick(small, small, "0", "-32768", "32767");
            case INT -> dice.pick(small, small, "0", "-2147483648", "2147483647");
            case BIGINT -> dice.pick(small, small, "9007199254740993", "-9223372036854775808", "9223372036854775807");
            case DECIMAL -> dice.pick(small + ".125", small + ".100", "0", "-0.001", "123456789012345678901.234");
            case VARCHAR, TEXT -> scene.sql.literal(dice.pick(TEXTS));
            case BYTES ->
                (scene.sql.isPostgres ? "'\\x" : "x'") + dice.pick("", "00", "5c00ff27", "0a0d09", "c328", "616220")
                        + "'";
            case BOOLEAN -> dice.pick("TRUE", "FALSE");
            case DATE -> dice.pick("'2024-02-29'", "'1969-12-31'", "'1000-01-01'", "'9999-12-31'");
            case TIMESTAMP ->
                dice.pick(
                        "'2024-03-10 02:30:00'",
                        "'1969-12-31 23:59:59.999999'",
                        "'2001-02-03 00:00:00'",
                        "'9999-12-31 12:00:00.5'");
            case INSTANT ->
                dice.pick("'2024-06-30 23:59:59.000001'", "'1971-01-01 00:00:00'", "'2037-12-31 12:00:00.12'");
            case ENUM -> throw new IllegalArgumentException("An enum has no constant.");
        };
    }
}
