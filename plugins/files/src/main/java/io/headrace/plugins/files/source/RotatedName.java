package io.headrace.plugins.files.source;

import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a file's name says about its place among a log's rotations.
 *
 * @param log the name without what rotation adds: {@code app.log} for {@code app.log.2.gz} and {@code app-20261228.log}
 * @param number the count of rotations that ends the name, or 0
 * @param date the digits of the date that ends the name, or nothing
 */
record RotatedName(String log, boolean isRotated, boolean isCompressed, int number, String date) {
    /**
     * The order in which one log's files were written. Compressing a file may give it a new time, so compressed files
     * come first. Otherwise the time decides before the number does, since some programs count up and others down.
     */
    static final Comparator<Found> OLDEST_FIRST = Comparator.<Found, Boolean>comparing(
                    file -> !of(file.name()).isCompressed())
            .thenComparing(file -> !of(file.name()).isRotated())
            .thenComparingLong(Found::modified)
            .thenComparingInt(file -> -of(file.name()).number())
            .thenComparing(Found::name);

    private static final Pattern NAME = Pattern.compile(
            "(?s)(?<stem>.+?)(?:\\.(?<number>\\d{1,4})|[._-](?<date>\\d{4}-?\\d\\d-?\\d\\d[\\d.T_-]*)"
                    + "|[._-]\\d[\\d.T_-]*(?<extension>\\.(?!(?:gz|zst|xz|bz2)$)[A-Za-z]+))?(?<codec>\\.(?:gz|zst|xz|bz2))?");

    static RotatedName of(String name) {
        Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            throw new IllegalArgumentException("A file's name is never empty.");
        }
        String log = parts.group("stem") + (parts.group("extension") == null ? "" : parts.group("extension"));
        return new RotatedName(
                log,
                !log.equals(name),
                parts.group("codec") != null,
                parts.group("number") == null ? 0 : Integer.parseInt(parts.group("number")),
                parts.group("date") == null ? "" : parts.group("date").replaceAll("\\D", ""));
    }

    /** Whether logrotate would give this name to a later rotation of the same log. */
    boolean follows(RotatedName earlier) {
        return log.equals(earlier.log)
                && ((number > 0 && number < earlier.number)
                        || (!earlier.date.isEmpty() && date.compareTo(earlier.date) > 0));
    }
}
