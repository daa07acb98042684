package io.headrace.plugins.stages;

import java.text.DecimalFormatSymbols;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads numbers as a locale writes them. Unlike {@link java.text.NumberFormat}, it checks where the group separators stand,
 * so that {@code 12.5} in a German column is an error and not 125.
 */
final class LocalNumbers {
    /** People type these in place of the locale's own space or apostrophe. */
    private static final String SPACES = " \u00a0\u202f";

    private static final String APOSTROPHES = "'\u2019";

    private final Pattern form;
    private final String example;

    LocalNumbers(Locale locale) {
        DecimalFormatSymbols symbols = DecimalFormatSymbols.getInstance(locale);
        String own = String.valueOf(symbols.getGroupingSeparator());
        String group = "["
                + Pattern.quote(SPACES.contains(own) ? SPACES : APOSTROPHES.contains(own) ? APOSTROPHES : own) + "]";
        // India groups all but the last three digits in twos.
        String grouped = "[1-9]\\d{0,2}(?:" + group + (locale.getCountry().equals("IN") ? "\\d{2,3}" : "\\d{3}")
                + "){0,30}" + group + "\\d{3}";
        form = Pattern.compile("([-+\u2212]?)(" + grouped + "|\\d*+)(?:"
                + Pattern.quote(String.valueOf(symbols.getDecimalSeparator())) + "(\\d++))?([eE][-+]?\\d++)?");
        example = "1" + own + "234" + symbols.getDecimalSeparator() + "56";
    }

    /** The number with a point and without groups. Throws an {@link IllegalArgumentException} for other text. */
    String plain(String text) {
        Matcher number = form.matcher(text);
        if (!number.matches() || (number.group(2).isEmpty() && number.group(3) == null)) {
            throw new IllegalArgumentException(text);
        }
        return (number.group(1).isEmpty() || number.group(1).equals("+") ? "" : "-")
                + (number.group(2).isEmpty() ? "0" : number.group(2).replaceAll("\\D", ""))
                + (number.group(3) == null ? "" : "." + number.group(3))
                + (number.group(4) == null ? "" : number.group(4));
    }

    String example() {
        return example;
    }
}
