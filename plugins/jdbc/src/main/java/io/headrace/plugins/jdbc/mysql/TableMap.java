package io.headrace.plugins.jdbc.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.event.deserialization.AbstractRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import com.github.shyiko.mysql.binlog.event.deserialization.json.JsonBinary;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.capture.Capture;
import io.headrace.plugins.jdbc.capture.CapturedTable;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as the binary log describes it ahead of its rows, and how to read those rows. The connector's own decoding would change
 * values: it wraps a negative or long time into one day, makes a zero date null and the year 0 1900, and reads names and
 * labels in the JVM's charset.
 */
final class TableMap {
    static final String ENUM_AS = "varchar(255)";
    static final String SET_AS = "text";
    private static final List<String> BLOB_SIZES = List.of("tiny", "", "medium", "long");

    /** The end of a current row's period is the highest timestamp, which MariaDB 11.5 raised. */
    private static final Set<String> OPEN_ENDS = Set.of("2038-01-19 03:14:07.999999", "2106-02-07 06:28:15.999999");

    private static final int[] DECIMAL_BYTES = {0, 1, 1, 2, 2, 3, 3, 4, 4};

    /** Thrown if the rows that follow a table map cannot be read. */
    static final class Unreadable extends SQLException {
        private Unreadable(String message) {
            super(message);
        }
    }

    @FunctionalInterface
    private interface Reader {
        Object read(ByteBuffer row) throws IOException;
    }

    private record LoggedColumn(String type, Reader reader) {}

    final CapturedTable table;
    final String shape;
    private final List<Reader> readers = new ArrayList<>();

    /** For each logged column, its index in {@link #table}, or -1 if the server keeps it for itself. */
    private final int[] shownAs;

    /** In a system-versioned table, the logged column that says until when a row was current. Otherwise -1. */
    private int periodEnd = -1;

    private final MySqlServer server;
    private final Metadata metadata;

    /** Reads the event from after the table's name. */
    TableMap(TableName name, ByteBuffer event, MySqlServer server) throws SQLException {
        byte[] codes = BinlogBytes.piece(event).array();
        ByteBuffer details = BinlogBytes.piece(event);
        BinlogBytes.bits(event, codes.length);
        this.server = server;
        this.metadata = new Metadata(event);
        if (!metadata.hasNames()) {
            throw new Unreadable("a change of " + name
                    + " was logged without column names. Run: SET GLOBAL binlog_row_metadata = 'FULL';"
                    + Capture.WAY_OUT);
        }
        BitSet keys = metadata.keys();
        String endName = server.periodEnd(server.session, name);
        List<Column> columns = new ArrayList<>();
        this.shownAs = new int[codes.length];
        for (int i = 0; i < codes.length; i++) {
            String column = metadata.nextName();
            LoggedColumn field = disguised(name, column, field(codes[i] & 0xFF, details, name));
            boolean isEnd =
                    column.equals(endName) || (endName.equals(MySqlServer.HIDDEN_PERIOD) && column.equals("row_end"));
            // MariaDB's own columns: the hash of a long unique key, and a period that the table does not declare.
            boolean isHidden = column.matches("DB_ROW_HASH_\\d+")
                    || (endName.equals(MySqlServer.HIDDEN_PERIOD) && column.matches("row_(start|end)"));
            periodEnd = isEnd ? i : periodEnd;
            shownAs[i] = isHidden ? -1 : columns.size();
            if (!isHidden) {
                columns.add(new Column(column, SqlType.parse(field.type, Vendor.MYSQL), keys.get(i) && !isEnd, false));
            }
            readers.add(field.reader);
        }
        this.table = server.table(name, columns);
        this.shape = new TableShape(columns, true).json();
    }

    /** Returns null for a row of a system-versioned table's history. */
    @Nullable
    Cells read(ByteBuffer rows, BitSet sent) throws IOException {
        BitSet nulls = BinlogBytes.bits(rows, sent.cardinality());
        @Nullable Object[] values = new Object[table.columns.size()];
        BitSet shown = new BitSet();
        boolean isCurrent = true;
        for (int i = sent.nextSetBit(0), nth = 0; i >= 0; i = sent.nextSetBit(i + 1), nth++) {
            Object value = nulls.get(nth) ? null : readers.get(i).read(rows);
            if (shownAs[i] >= 0) {
                values[shownAs[i]] = value;
                shown.set(shownAs[i]);
            }
            isCurrent &= i != periodEnd || OPEN_ENDS.contains(String.valueOf(value));
        }
        return isCurrent ? new Cells(table.columns, values, shown) : null;
    }

    private LoggedColumn field(int code, ByteBuffer details, TableName name) throws SQLException {
        ColumnType type = requireNonNullElse(ColumnType.byCode(code), ColumnType.NULL);
        return switch (type) {
            case TINY -> integer("tinyint", 1);
            case SHORT -> integer("smallint", 2);
            case INT24 -> integer("mediumint", 3);
            case LONG -> integer("int", 4);
            case LONGLONG -> integer("bigint", 8);
            case FLOAT, DOUBLE -> {
                details.get();
                metadata.nextIsUnsigned();
                yield type == ColumnType.FLOAT
                        ? new LoggedColumn("float", ByteBuffer::getFloat)
                        : new LoggedColumn("double", ByteBuffer::getDouble);
            }
            case NEWDECIMAL -> decimal(details.get(), details.get());
            case YEAR -> year();
            case BIT -> bit(details.get() + details.get() * Byte.SIZE);
            case DATE -> new LoggedColumn("date", Temporal::date);
            case TIME_V2 -> time("time", details.get(), Temporal::time);
            case DATETIME_V2 -> time("datetime", details.get(), Temporal::dateTime);
            case TIMESTAMP_V2 -> time("timestamp", details.get(), Temporal::timestamp);
            case VARCHAR -> string("var", (int) BinlogBytes.little(details, 2));
            case STRING -> fixed(details.get() & 0xFF, details.get() & 0xFF);
            case BLOB, GEOMETRY, VECTOR, JSON -> blob(type, details.get());
            default ->
                throw new Unreadable(
                        "%s has a column of the type %d, which is compressed or from an old version. Rebuild the table without it.%s"
                                .formatted(name, code, Capture.WAY_OUT));
        };
    }

    private LoggedColumn integer(String type, int bytes) {
        int unused = Long.SIZE - Byte.SIZE * bytes;
        return metadata.nextIsUnsigned()
                ? new LoggedColumn(type + " unsigned", row -> unsigned(BinlogBytes.little(row, bytes)))
                : new LoggedColumn(type, row -> BinlogBytes.little(row, bytes) << unused >> unused);
    }

    private static Object unsigned(long bits) {
        return bits >= 0 ? (Object) bits : new BigInteger(Long.toUnsignedString(bits));
    }

    private static LoggedColumn bit(int bits) {
        return new LoggedColumn("bit(" + bits + ")", row -> unsigned(BinlogBytes.big(row, (bits + 7) / Byte.SIZE)));
    }

    private LoggedColumn year() {
        metadata.nextIsUnsigned();
        return new LoggedColumn("year", row -> {
            long year = BinlogBytes.little(row, 1);
            return year == 0 ? 0 : 1900 + year;
        });
    }

    private LoggedColumn decimal(int precision, int scale) {
        metadata.nextIsUnsigned();
        int bytes = IntStream.of(precision - scale, scale)
                .map(digits -> digits / 9 * 4 + DECIMAL_BYTES[digits % 9])
                .sum();
        return new LoggedColumn(
                "decimal(" + precision + "," + scale + ")",
                row -> AbstractRowsEventDataDeserializer.asBigDecimal(precision, scale, BinlogBytes.bytes(row, bytes))
                        .setScale(scale));
    }

    private static LoggedColumn time(String type, int places, BiFunction<ByteBuffer, Integer, String> reader) {
        return new LoggedColumn(places == 0 ? type : type + "(" + places + ")", row -> reader.apply(row, places));
    }

    /** The first byte is the real type, with the top bits of a string's length folded into it. */
    private LoggedColumn fixed(int first, int second) throws SQLException {
        if (first != ColumnType.ENUM.getCode() && first != ColumnType.SET.getCode()) {
            return string("", second | (((first & 0x30) ^ 0x30) << 4));
        }
        String charset = server.charset(metadata.nextLabelCollation()).get(0);
        List<String> labels = metadata.nextLabels(first == ColumnType.SET.getCode()).stream()
                .map(Charsets.decoder(charset.equals("binary") ? "utf8" : charset))
                .toList();
        return first == ColumnType.SET.getCode()
                ? new LoggedColumn(
                        SET_AS,
                        row -> BitSet.valueOf(BinlogBytes.bytes(row, second)).stream()
                                .mapToObj(labels::get)
                                .collect(Collectors.joining(",")))
                : new LoggedColumn(ENUM_AS, row -> {
                    int index = (int) BinlogBytes.little(row, second);
                    return index == 0 ? "" : labels.get(index - 1);
                });
    }

    /** The log leaves out the zeros that a fixed binary column ends in. */
    private LoggedColumn string(String prefix, int maxBytes) throws SQLException {
        List<String> charset = server.charset(metadata.nextCollation());
        int lengthBytes = maxBytes > 0xFF ? 2 : 1;
        if (charset.get(0).equals("binary")) {
            return new LoggedColumn(
                    prefix + "binary(" + maxBytes + ")",
                    row -> prefix.isEmpty()
                            ? Arrays.copyOf(counted(row, lengthBytes), maxBytes)
                            : counted(row, lengthBytes));
        }
        Function<byte[], String> decoder = Charsets.decoder(charset.get(0));
        return new LoggedColumn(
                prefix + "char(" + maxBytes / Integer.parseInt(charset.get(1)) + ")",
                row -> decoder.apply(counted(row, lengthBytes)));
    }

    private LoggedColumn blob(ColumnType type, int lengthBytes) throws SQLException {
        if (type == ColumnType.JSON) {
            return new LoggedColumn("json", row -> {
                byte[] binary = counted(row, lengthBytes);
                return binary.length == 0 ? "null" : JsonBinary.parseAsString(binary);
            });
        }
        String charset = type == ColumnType.GEOMETRY && !server.isMariaDb()
                ? "binary"
                : server.charset(metadata.nextCollation()).get(0);
        if (charset.equals("binary")) {
            return new LoggedColumn(
                    type == ColumnType.GEOMETRY ? "geometry" : BLOB_SIZES.get(lengthBytes - 1) + "blob",
                    row -> counted(row, lengthBytes));
        }
        Function<byte[], String> decoder = Charsets.decoder(charset);
        return new LoggedColumn(
                BLOB_SIZES.get(lengthBytes - 1) + "text", row -> decoder.apply(counted(row, lengthBytes)));
    }

    /** MariaDB logs its UUIDs and addresses as plain bytes, so only the catalog can tell. */
    private LoggedColumn disguised(TableName name, String column, LoggedColumn logged) throws SQLException {
        if (!server.isMariaDb() || !logged.type.matches("binary\\((4|16)\\)")) {
            return logged;
        }
        String type = Catalog.columns(server.session, name).stream()
                .filter(each -> each.name().equals(column))
                .map(each -> each.type().text())
                .findFirst()
                .orElse("");
        return !type.matches("uuid|inet[46]")
                ? logged
                : new LoggedColumn(type, row -> {
                    ByteBuffer bytes = ByteBuffer.wrap((byte[]) logged.reader.read(row));
                    return type.equals("uuid")
                            ? new UUID(bytes.getLong(), bytes.getLong()).toString()
                            : address(bytes.array());
                });
    }

    /** With the longest run of zero groups left out, as the server shows it. */
    private static String address(byte[] bytes) throws IOException {
        String full = InetAddress.getByAddress(bytes).getHostAddress();
        return full.contains(".")
                ? (bytes.length > 4 ? "::ffff:" : "") + full
                : Pattern.compile("(^|:)0(:0)*(:|$)")
                        .matcher(full)
                        .results()
                        .max(Comparator.comparing(
                                run -> run.group().replace(":", "").length()))
                        .map(run -> full.substring(0, run.start()) + "::" + full.substring(run.end()))
                        .orElse(full);
    }

    private static byte[] counted(ByteBuffer row, int lengthBytes) {
        return BinlogBytes.bytes(row, BinlogBytes.little(row, lengthBytes));
    }
}
