package io.headrace.plugins.formats.csv;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.Limits;
import io.headrace.engine.config.Described;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Decoder;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.format.FormatType;
import io.headrace.engine.format.Spool;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.value.TextBuffer;
import io.headrace.plugins.formats.LineCopy;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** {@code format: csv}. */
public class CsvFormat extends Described<CsvReading>
        implements FormatType<CsvReading>, FormatType.Writable<CsvWriting> {
    /** The most columns of one record, read or written. Each takes about 200 bytes of heap, and spreadsheets stop at 16,384. */
    static final int MAX_COLUMNS = 100_000;

    /** The most that one record's column names may take together, since they are held in several forms at once. */
    static final int MAX_HEADER_BYTES = 2 << 20;

    private static final int PIECE_BYTES = 64 << 10;

    private final char usualDelimiter;

    public CsvFormat() {
        this("csv", ',');
    }

    CsvFormat(String name, char usualDelimiter) {
        super(name, CsvReading.class, "Rows of cells, each row a map of strings.");
        this.usualDelimiter = usualDelimiter;
    }

    @Override
    public List<String> mediaTypes() {
        return List.of("text/csv", "application/csv");
    }

    @Override
    public boolean isLineBased() {
        return true;
    }

    @Override
    public boolean givesPlainJson(CsvReading options) {
        return true;
    }

    @Override
    public Class<CsvWriting> writingType() {
        return CsvWriting.class;
    }

    @Override
    public Decoder decoder(Content content, CsvReading options, Limits limits) throws IOException {
        return new CsvDecoder(content, options, limits, usualDelimiter);
    }

    @Override
    public Encoder encoder(CsvWriting options) {
        if (Set.copyOf(options.columns()).size() < options.columns().size()) {
            throw new IllegalArgumentException("columns names one twice. Keep one.");
        }
        return new CsvEncoder(options, usualDelimiter);
    }

    /** The file's columns are all those of its rows, in the order in which they first came. */
    @Override
    public void finish(Spool spool, OutputStream out) throws IOException {
        Set<String> union = new LinkedHashSet<>();
        spool.read(layout -> {
            union.addAll(layout.texts("columns"));
            return (bytes, start, end) -> {};
        });
        List<String> columns = List.copyOf(union);
        StoredDocument first = spool.layout();
        CellWriter cells = new CellWriter(first.text("delimiter").charAt(0), first.flag("escapeFormulas"));
        TextBuffer rows = new TextBuffer();
        if (first.flag("header")) {
            for (String column : columns) {
                cells.putName(column, rows.length() == 0 ? rows : rows.append(cells.delimiter()));
            }
            endRow(rows, 0, cells.delimiter());
        }
        Map<String, Integer> places = new HashMap<>();
        columns.forEach(column -> places.put(column, places.size()));
        CsvRow row = new CsvRow(cells.delimiter(), columns.size());
        spool.read(layout -> {
            List<String> own = layout.texts("columns");
            Spool.Entries arrange =
                    own.equals(columns) ? rows::append : arranger(own, places, row, cells.delimiter(), rows);
            return (bytes, start, end) -> {
                int rowStart = rows.length();
                arrange.take(bytes, start, end);
                if (endRow(rows, rowStart, cells.delimiter()).length() >= PIECE_BYTES) {
                    out.write(rows.array(), 0, rows.length());
                    rows.clear();
                }
            };
        });
        out.write(rows.array(), 0, rows.length());
    }

    /** A file does not say whether it has a header, so the rows to leave out are counted from its end. */
    @Override
    public void copyFirst(long records, long total, Content file, OutputStream out) throws IOException {
        long rows = LineCopy.copy(Long.MAX_VALUE, true, file, OutputStream.nullOutputStream());
        LineCopy.copy(rows - (total - records), true, file, out);
    }

    /** Puts the cells of rows that have the columns {@code own} at their {@code places} in the file. */
    private static Spool.Entries arranger(
            List<String> own, Map<String, Integer> places, CsvRow row, char delimiter, TextBuffer rows) {
        int[] cellAtPlace = new int[places.size()];
        Arrays.fill(cellAtPlace, -1);
        for (int cell = 0; cell < own.size(); cell++) {
            cellAtPlace[requireNonNull(places.get(own.get(cell)))] = cell;
        }
        return (bytes, start, end) -> {
            row.parse(bytes, start, end, true, true);
            for (int place = 0; place < cellAtPlace.length; place++) {
                if (place > 0) {
                    rows.append(delimiter);
                }
                if (cellAtPlace[place] >= 0) {
                    row.appendRaw(cellAtPlace[place], rows);
                }
            }
        };
    }

    /** Readers pass over a row that is only delimiters. */
    private static TextBuffer endRow(TextBuffer rows, int start, char delimiter) {
        int at = start;
        while (at < rows.length() && rows.array()[at] == delimiter) {
            at++;
        }
        if (at == rows.length()) {
            rows.replace(start, start, new TextBuffer().append("\"\""));
        }
        return rows.append('\n');
    }
}
