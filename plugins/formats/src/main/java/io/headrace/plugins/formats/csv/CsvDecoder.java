package io.headrace.plugins.formats.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Item;
import io.headrace.engine.value.Utf8;
import io.headrace.kit.format.InputWindow;
import io.headrace.kit.format.Records;
import io.headrace.kit.format.TextInput;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;

/** A map of strings for each row. */
final class CsvDecoder implements Decoder {
    /** After an unsound quote the next line is read again. Bounding that keeps the time linear in the input. */
    private static final int MAX_REREADS = 8;

    /** The attribute in which a file's first record keeps the lines that were taken for a title. */
    private static final String GUESSED_TITLE = "guessedTitle";

    private final TextInput text;
    private final InputWindow window;
    private final Limits limits;
    private final CsvRow row;
    private final List<byte[]> openings = new ArrayList<>();
    private final Set<String> names = new HashSet<>();

    /** Columns after this many have no name, as when a spreadsheet pads its rows, and are left out where they are empty. */
    private int named;

    private boolean isAll;
    private boolean isHeaderGuessed;

    /** The warning about a guessed title, which goes with the first record. */
    private String warning;

    private final String title;
    private long line = 1;
    private long oversizedBytes;

    CsvDecoder(Content content, CsvReading options, Limits limits, char usualDelimiter) throws IOException {
        this.text = new TextInput(content, options.charset());
        this.window = text.window();
        this.limits = limits;
        for (int left = requireNonNullElse(options.skipLines(), 0); left > 0 && window.holds(1); left--) {
            skipLine();
            if (!window.holds(1) && left > 1) {
                throw fault("the input ends here, within skipLines. Lower it.");
            }
        }
        isAll = !window.holds(CsvDialect.SAMPLE_BYTES);
        CsvDialect dialect = CsvDialect.of(
                window.array(),
                window.start(),
                Math.min(window.end(), window.start() + CsvDialect.SAMPLE_BYTES),
                isAll,
                usualDelimiter,
                options);
        this.row = new CsvRow(dialect.delimiter());
        this.warning = dialect.warning();
        this.title = readTitle(dialect.titleRows());
        List<String> header = options.hasHeader() ? readHeader() : List.of();
        (options.columns().isEmpty() ? header : options.columns()).forEach(this::addColumn);
        named = openings.size();
        while (options.columns().isEmpty() && named > 1 && header.get(named - 1).isEmpty()) {
            named--;
        }
    }

    @Override
    public boolean next(Item item) throws IOException {
        while (window.holds(1)) {
            item.offset = window.offset();
            CsvRow.ParseOutcome outcome = parse();
            if (outcome != CsvRow.ParseOutcome.WHOLE || row.bytesScannedInVain() > 0) {
                requireFewRereads(outcome);
            }
            if (outcome != CsvRow.ParseOutcome.WHOLE) {
                rejectLine(item, faultOf(outcome));
                return true;
            }
            if ((row.count() > CsvFormat.MAX_COLUMNS || !row.isBlank()) && !isDosEnding()) {
                take(item);
                pass();
                return true;
            }
            pass();
        }
        return false;
    }

    private void requireFewRereads(CsvRow.ParseOutcome outcome) {
        oversizedBytes += outcome == CsvRow.ParseOutcome.NEEDS_MORE ? window.end() - window.start() : 0;
        if (row.bytesScannedInVain() + oversizedBytes
                > MAX_REREADS * (window.offset() + limits.maxRequestBytes() + CsvDialect.SAMPLE_BYTES)) {
            throw fault("this is one of many rows with a quote that is not closed. Mend the quotes, or set delimiter.");
        }
    }

    /** DOS ends a file with this byte, on a line of its own. */
    private boolean isDosEnding() {
        return window.array()[window.start()] == 0x1A
                && row.count() == 1
                && row.text(0, UTF_8).chars().allMatch(c -> c == 0x1A);
    }

    private void take(Item item) {
        if (isOversized() || row.count() > CsvFormat.MAX_COLUMNS) {
            rejectRow(item, tooWide());
            return;
        }
        Charset charset = text.charsetOf(window.start(), row.end());
        int cells = named == 0
                ? row.count()
                : row.count() == named ? named : Math.max(Math.min(named, row.count()), row.used());
        while (named == 0 && openings.size() < cells) {
            addColumn("");
        }
        if (charset == null || cells < named || cells > openings.size()) {
            rejectRow(item, charset == null ? TextInput.unknownCharset(line) : wrongWidth(cells));
            return;
        }
        boolean isUtf8 = charset.equals(UTF_8);
        item.value.append('{');
        for (int i = 0; i < cells; i++) {
            byte[] opening = openings.get(i);
            item.value.append(opening, 0, opening.length);
            row.appendJson(i, isUtf8, item.value);
        }
        item.value.append('}');
        if (!warning.isEmpty()) {
            item.warn(warning);
            item.attribute(GUESSED_TITLE, title);
            warning = "";
        }
        if (!isUtf8 || isHeaderGuessed) {
            item.guessedCharset();
        }
    }

    /** The title lies within the dialect's sample, which is copied because parsing may move the window. */
    private String readTitle(int rows) throws IOException {
        long start = window.offset();
        int sampled = rows == 0 ? 0 : Math.min(window.end() - window.start(), CsvDialect.SAMPLE_BYTES);
        byte[] sample = Arrays.copyOfRange(window.array(), window.start(), window.start() + sampled);
        for (int left = rows; left > 0; left--) {
            if (parse() == CsvRow.ParseOutcome.WHOLE) {
                pass();
            } else {
                skipLine();
            }
        }
        int length = (int) Math.min(sampled, window.offset() - start);
        Charset charset = Utf8.isValid(new UnsafeBuffer(sample), 0, length) ? UTF_8 : TextInput.FALLBACK;
        return new String(sample, 0, length, charset).strip();
    }

    private List<String> readHeader() throws IOException {
        while (window.holds(1)) {
            CsvRow.ParseOutcome outcome = parse();
            if (outcome != CsvRow.ParseOutcome.WHOLE) {
                throw faultOf(outcome);
            }
            if (row.count() > CsvFormat.MAX_COLUMNS || row.end() - window.start() > CsvFormat.MAX_HEADER_BYTES) {
                throw tooWide();
            }
            Charset charset = text.charsetOf(window.start(), row.end());
            if (charset == null) {
                throw TextInput.unknownCharset(line);
            }
            List<String> header = IntStream.range(0, row.count())
                    .mapToObj(i -> row.text(i, charset).replace('\u00A0', ' ').strip())
                    .toList();
            if (IntStream.range(0, header.size())
                    .anyMatch(i -> !row.isQuoted(i) && header.get(i).chars().anyMatch(c -> c < '\t'))) {
                throw fault("this is not text. Save it as CSV, or name its true format.");
            }
            if (line == 1 && row.next() == row.end()) {
                throw fault(
                        "there is only one line, so only a header. If it is a row, set columns; with curl, use --data-binary.");
            }
            pass();
            if (header.stream().anyMatch(name -> !name.isEmpty())) {
                row.learnSpacing();
                isHeaderGuessed = !charset.equals(UTF_8);
                return header;
            }
        }
        return List.of();
    }

    private void addColumn(String given) {
        String base = given.isEmpty() ? "column" + (openings.size() + 1) : given;
        String name = base;
        for (int suffix = 2; !names.add(name); suffix++) {
            name = base + "_" + (suffix > 100 ? openings.size() + suffix : suffix);
        }
        openings.add(Item.opening(name, openings.size()));
    }

    /** Gives {@code NEEDS_MORE} only for a row that is over the limit. */
    private CsvRow.ParseOutcome parse() throws IOException {
        while (true) {
            CsvRow.ParseOutcome outcome = row.parse(window.array(), window.start(), window.end(), isAll);
            if (outcome != CsvRow.ParseOutcome.NEEDS_MORE || window.end() - window.start() > limits.maxRequestBytes()) {
                return outcome;
            }
            isAll = !window.fill();
        }
    }

    private void pass() {
        line += row.lines();
        window.skipTo(row.next());
    }

    private boolean isOversized() {
        return row.end() - window.start() > limits.maxRequestBytes();
    }

    /** An oversized row is rejected for its size, whatever else is wrong with it, and only its opening is kept. */
    private void rejectRow(Item item, HeadraceException why) {
        int end = isOversized() ? Math.min(row.end(), window.start() + Records.KEPT_OF_OVERSIZED) : row.end();
        item.reject(
                window.array(), window.start(), end, isOversized() ? Records.tooLarge("Line " + line, limits) : why);
    }

    /** Rejects only the row's first line, since a stray quote would otherwise swallow good rows. */
    private void rejectLine(Item item, HeadraceException why) throws IOException {
        if (row.parse(window.array(), window.start(), window.end(), isAll, false) == CsvRow.ParseOutcome.WHOLE) {
            rejectRow(item, why);
            pass();
        } else {
            TextInput.rejectLine(window, item, why);
            line++;
        }
    }

    private void skipLine() throws IOException {
        CsvRow plain = new CsvRow(',');
        while (plain.parse(window.array(), window.start(), window.end(), isAll, false) != CsvRow.ParseOutcome.WHOLE) {
            window.skipTo(Math.max(window.start(), window.end() - 1));
            isAll = !window.fill();
        }
        window.skipTo(plain.next());
        line++;
    }

    private HeadraceException faultOf(CsvRow.ParseOutcome outcome) {
        return switch (outcome) {
            case QUOTE_NOT_CLOSED ->
                fault("the quote that opens cell " + (row.count() + 1)
                        + " is never closed. Close it, and double the quotes inside.");
            case TEXT_AFTER_QUOTE ->
                fault("text follows the quote that closes cell " + row.count()
                        + ". Close it where it should end, double the quotes inside it, or set delimiter.");
            default -> Records.tooLarge("The row at line " + line + ", which may have an unclosed quote,", limits);
        };
    }

    private HeadraceException wrongWidth(int cells) {
        return fault("this row has " + cells + (cells == 1 ? " cell" : " cells") + ", and the header " + named
                + ". Mend the row, quote a cell that holds the delimiter, or set skipLines if the header is a title.");
    }

    private HeadraceException tooWide() {
        return fault("a row may have " + CsvFormat.MAX_COLUMNS + " cells, and a header "
                + (CsvFormat.MAX_HEADER_BYTES >> 20) + "MiB. Check the line ends, or split the table.");
    }

    private HeadraceException fault(String causeAndFix) {
        return new HeadraceException(ErrorCode.CSV_INVALID, "Line " + line + ": " + causeAndFix, line);
    }
}
