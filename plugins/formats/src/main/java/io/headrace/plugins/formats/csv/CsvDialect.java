package io.headrace.plugins.formats.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Names;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * What a file's opening shows of how it was saved.
 *
 * @param titleRows the rows above the header, blank ones included
 * @param warning says which of those rows were guessed to be a title, or is empty
 */
record CsvDialect(char delimiter, int titleRows, String warning) {
    static final int SAMPLE_BYTES = 64 << 10;

    private static final int SAMPLE_ROWS = 60;
    private static final String CANDIDATES = ",;\t|";

    /**
     * A sampled row. A blank one has no cells.
     *
     * @param numbers the cells that are mostly digits, such as amounts and dates
     * @param isSpaced whether a space follows its first delimiter, as in a phrase
     */
    private record Seen(
            int cells, int used, String first, boolean hasGap, boolean hasDigit, BitSet numbers, boolean isSpaced) {}

    /** The rows under one delimiter, their most usual width, and how many have it. */
    private record SampleSplit(char delimiter, List<Seen> rows, int width, long support) {
        /** The rows from {@code from} up to {@code to} that are not blank. */
        List<Seen> filled(int from, int to) {
            return rows.subList(from, to).stream()
                    .filter(row -> row.cells() > 0)
                    .toList();
        }
    }

    /** Throws a {@link HeadraceException} that names the setting if the sample allows two answers. */
    static CsvDialect of(byte[] sample, int start, int end, boolean isAll, char usual, CsvReading options) {
        Delimiter given = options.delimiter();
        String opening = new String(sample, start, Math.min(end - start, 8), ISO_8859_1);
        if (opening.matches("(?is)sep=[^\\w\\s\"][\r\n].*|sep=\t[\r\n].*")) { // Excel names the delimiter so.
            return new CsvDialect(given != null ? given.character() : opening.charAt(4), 1, "");
        }
        String candidates = given != null ? "" + given.character() : usual == '\t' ? "\t" : CANDIDATES;
        Comparator<SampleSplit> likelihood =
                Comparator.comparingLong(SampleSplit::support).thenComparingInt(SampleSplit::width);
        List<SampleSplit> readings = candidates
                .chars()
                .mapToObj(each -> read((char) each, sample, start, end, isAll, false))
                .filter(reading -> reading.width() > 1)
                .filter(reading -> options.skipLines() == null || !options.hasHeader() || splitsHeader(reading))
                .sorted(likelihood.reversed())
                .toList();
        if (readings.isEmpty()) {
            if (given == null && usual == '\t' && options.hasHeader()) {
                requireOneColumn(sample, start, end, isAll);
            }
            return new CsvDialect(candidates.charAt(0), 0, "");
        }
        SampleSplit best = readings.get(0);
        if (readings.size() > 1 && likelihood.compare(best, readings.get(1)) == 0) {
            throw ambiguity("its rows split as evenly at '%s' as at '%s'. Set delimiter."
                    .formatted(
                            new Delimiter(best.delimiter()),
                            new Delimiter(readings.get(1).delimiter())));
        }
        int titleRows = options.skipLines() != null || !options.hasHeader()
                ? 0
                : titleRows(likelyHeader(best) == 0 ? best : read(best.delimiter(), sample, start, end, isAll, true));
        List<Seen> title = best.filled(0, titleRows);
        String warning = title.isEmpty()
                ? ""
                : "Row %d was taken for the header, and the text above it, from %s on, for a title. Set skipLines to %d to confirm that, or to 0 if row 1 is the header."
                        .formatted(titleRows + 1, Names.quote(title.get(0).first()), titleRows);
        return new CsvDialect(best.delimiter(), titleRows, warning);
    }

    /** A file that is called TSV and has no tabs may be CSV, which would be read as one column. */
    private static void requireOneColumn(byte[] sample, int start, int end, boolean isAll) {
        for (int i = 0; i < CANDIDATES.length(); i++) {
            char other = CANDIDATES.charAt(i);
            SampleSplit reading = read(other, sample, start, end, isAll, false);
            List<Seen> rows = reading.filled(0, reading.rows().size());
            if (reading.width() > 1
                    && rows.size() > 1
                    && rows.stream().allMatch(row -> row.cells() == reading.width())) {
                throw ambiguity("it has no tabs, and every row splits evenly at '" + other
                        + "'. Set delimiter to that, or to tab if it has one column.");
            }
        }
    }

    /** {@code findsNumbers} is slow, and only needed to judge a title. */
    private static SampleSplit read(
            char delimiter, byte[] sample, int start, int end, boolean isAll, boolean findsNumbers) {
        List<Seen> rows = new ArrayList<>();
        Map<Integer, Long> widths = new TreeMap<>(Comparator.reverseOrder());
        CsvRow row = new CsvRow(delimiter);
        for (int at = start; at < end && rows.size() < SAMPLE_ROWS; at = row.next()) {
            boolean isSound = row.parse(sample, at, end, isAll) == CsvRow.ParseOutcome.WHOLE;
            if (!isSound && row.parse(sample, at, end, isAll || rows.isEmpty(), false) != CsvRow.ParseOutcome.WHOLE) {
                break;
            }
            rows.add(
                    row.isBlank()
                            ? new Seen(0, 0, "", false, false, new BitSet(), false)
                            : new Seen(
                                    row.count(),
                                    row.used(),
                                    row.text(0, ISO_8859_1),
                                    IntStream.range(1, row.used()).anyMatch(row::isBlank),
                                    IntStream.range(at, row.end()).anyMatch(i -> Character.isDigit(sample[i])),
                                    findsNumbers ? numbersIn(row) : new BitSet(),
                                    row.count() > 1 && row.text(1, ISO_8859_1).startsWith(" ")));
            if (!row.isBlank() && (isSound || rows.size() == 1)) {
                widths.merge(row.count(), isSound ? 2L : 1L, Long::sum);
            }
        }
        Map.Entry<Integer, Long> usual =
                widths.entrySet().stream().max(Map.Entry.comparingByValue()).orElse(Map.entry(1, 0L));
        // A header alone shows the delimiter of a file whose few rows are all short.
        boolean goesByHeader = usual.getKey() == 1 && !rows.isEmpty() && delimiter == ',';
        int width = goesByHeader ? Math.max(1, rows.get(0).cells()) : usual.getKey();
        return new SampleSplit(delimiter, rows, width, usual.getValue());
    }

    private static BitSet numbersIn(CsvRow row) {
        BitSet numbers = new BitSet();
        for (int cell = 0; cell < row.count(); cell++) {
            String text = row.text(cell, ISO_8859_1);
            numbers.set(
                    cell,
                    text.chars().filter(Character::isDigit).count()
                            > text.chars().filter(Character::isLetter).count());
        }
        return numbers;
    }

    /** Where {@code skipLines} says which row is the header, a delimiter that it lacks is only text in the rows. */
    private static boolean splitsHeader(SampleSplit reading) {
        return reading.rows().stream().filter(row -> row.cells() > 0).limit(1).allMatch(row -> row.cells() > 1);
    }

    /** How many rows stand above the header. Rows that might instead be the header, or data, are an ambiguity. */
    private static int titleRows(SampleSplit reading) {
        List<Seen> rows = reading.rows();
        int header = likelyHeader(reading);
        List<Seen> title = reading.filled(0, header);
        if (!title.isEmpty() && !isSurelyTitle(title, reading, header)) {
            throw ambiguity(
                    "%s may be a title above rows that split at '%s', or the header. Set skipLines to %d for a title; otherwise to 0, or set delimiter."
                            .formatted(Names.quote(title.get(0).first()), new Delimiter(reading.delimiter()), header));
        }
        if (isHeaderOverData(rows, header + 1)
                && (rows.get(header).hasGap()
                        || rows.get(header).used() < rows.get(header + 1).used())) {
            throw ambiguity("the header has gaps, and the row below it reads like a header too. Set skipLines to "
                    + (header + 1) + " for that row, or to " + header + " for this one.");
        }
        return header;
    }

    /** The row below any lone cells and comments, and below any narrower rows that a blank one parts from the table. */
    private static int likelyHeader(SampleSplit reading) {
        List<Seen> rows = reading.rows();
        int header = 0;
        for (int i = 0; i + 1 < rows.size() && rows.get(i).used() != reading.width(); i++) {
            boolean isParted = rows.get(i).cells() == 0 && rows.get(i + 1).used() == reading.width();
            header = isParted
                            && rows.subList(0, i).stream()
                                    .allMatch(row -> row.used() < reading.width() && !isTableRow(row, reading))
                    ? i + 1
                    : header;
        }
        for (; header + 1 < rows.size(); header++) {
            Seen row = rows.get(header);
            boolean isPaddedHeader = row.cells() == 2
                    && reading.width() == 2
                    && rows.get(header + 1).used() < 2
                    && !readsAsTitle(reading, header);
            if (!isComment(row, reading) && (row.used() > 1 || isPaddedHeader)) {
                break;
            }
        }
        return header;
    }

    /**
     * A lone phrase could as well head one column whose values hold the delimiter, and rows above a blank one could be
     * a table of their own. So the title must look like one, and the row below it like a header.
     */
    private static boolean isSurelyTitle(List<Seen> title, SampleSplit reading, int header) {
        List<Seen> rows = reading.rows();
        boolean isParted = rows.get(header - 1).cells() == 0;
        long severalCells = title.stream()
                .filter(row -> row.used() > 1 && !isComment(row, reading))
                .count();
        boolean looksLikeOne =
                isParted ? severalCells < 2 : IntStream.range(0, header).allMatch(row -> readsAsTitle(reading, row));
        boolean isSetApart = severalCells == 0 && (isParted || title.stream().allMatch(row -> isComment(row, reading)));
        boolean isSpaced = rows.get(header).isSpaced();
        return looksLikeOne
                && (namesNumbers(reading, header)
                        ? !isSpaced || reading.width() > 2
                        : isSetApart
                                && !isSpaced
                                && reading.width() > 2
                                && rows.get(header).numbers().isEmpty());
    }

    private static boolean readsAsTitle(SampleSplit reading, int number) {
        List<Seen> rows = reading.rows();
        Seen row = rows.get(number);
        return row.used() == 0
                || isComment(row, reading)
                || (row.cells() > 2 && isHeaderOverData(rows, number + 1))
                || row.first().matches("(?s).*[ :].*")
                || rows.get(number + 1).cells() == 0;
    }

    private static boolean isComment(Seen row, SampleSplit reading) {
        return row.first().startsWith("#") && row.cells() != reading.width();
    }

    /** Whether a row has a name where most rows below it have a number. */
    private static boolean namesNumbers(SampleSplit reading, int header) {
        Seen names = reading.rows().get(header);
        List<Seen> below = reading.filled(header + 1, reading.rows().size());
        IntPredicate isMostlyNumbers = cell ->
                2 * below.stream().filter(row -> row.numbers().get(cell)).count() > below.size();
        return !names.hasGap()
                && IntStream.range(0, names.used())
                        .filter(isMostlyNumbers)
                        .anyMatch(cell -> !names.numbers().get(cell));
    }

    /** Whether a row is all words, and the next has numbers. */
    private static boolean isHeaderOverData(List<Seen> rows, int row) {
        return row + 1 < rows.size()
                && rows.get(row).used() > 1
                && !rows.get(row).hasGap()
                && !rows.get(row).hasDigit()
                && rows.get(row + 1).hasDigit();
    }

    private static boolean isTableRow(Seen row, SampleSplit reading) {
        return row.cells() == reading.width() && row.used() > 2;
    }

    private static HeadraceException ambiguity(String causeAndFix) {
        return new HeadraceException(ErrorCode.CSV_INVALID, "Line 1: " + causeAndFix, 1);
    }
}
