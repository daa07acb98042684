package io.headrace.plugins.salesforce;

import io.headrace.engine.value.FieldType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;

/** Writes values into SOQL, which has no bound parameters. Text is escaped, and anything else is parsed and written anew. */
final class Soql {
    private Soql() {}

    /** Throws an {@link IllegalArgumentException} if the text is not a value of that type. */
    static String literal(FieldType type, String text) {
        try {
            return switch (type) {
                case STRING -> quote(text);
                case INTEGER, LONG, DECIMAL ->
                    new BigDecimal(text).stripTrailingZeros().toPlainString();
                case DATE -> LocalDate.parse(text).toString();
                case DATETIME -> Column.moment(text).toString();
                default -> throw new IllegalArgumentException("A " + type + " cannot be an offset.");
            };
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(e);
        }
    }

    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        for (int i = 0; i < text.length(); i++) {
            int escape = "\\'\"\n\r\t\b\f".indexOf(text.charAt(i));
            if (escape < 0) {
                quoted.append(text.charAt(i));
            } else {
                quoted.append('\\').append("\\'\"nrtbf".charAt(escape));
            }
        }
        return quoted.append('\'').toString();
    }
}
