package io.headrace.plugins.jdbc.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.format.Item;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.JsonText;
import io.headrace.kit.table.SqlType;
import io.headrace.kit.table.SqlType.SqlKind;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.Values;
import io.headrace.plugins.jdbc.capture.Image;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row in PostgreSQL's text forms, as a view of a message of the log or a line of COPY. It is reused. */
final class Tuple implements Image {
    private static final int NULL = -1;
    private static final int NOT_SENT = -2;
    private static final int DATE_LENGTH = 10;
    private static final int UTC_LENGTH = "+00".length();

    private List<Column> columns = List.of();
    private byte[] bytes = {};
    private int[] starts = {};
    private int[] ends = {};

    /** Reads a message's tuple. Columns outside {@code only} were not sent, and {@code old} has those that did not change. */
    Tuple read(ByteBuffer message, List<Column> ofTable, @Nullable BitSet only, @Nullable Tuple old) {
        reset(message.array(), ofTable);
        for (int i = 0, count = message.getShort(); i < count; i++) {
            byte kind = message.get();
            starts[i] = kind == 'n' && (only == null || only.get(i)) ? NULL : NOT_SENT;
            if (kind == 't') {
                int length = message.getInt();
                starts[i] = message.arrayOffset() + message.position();
                ends[i] = starts[i] + length;
                message.position(message.position() + length);
            } else if (kind == 'u' && old != null) {
                starts[i] = old.starts[i];
                ends[i] = old.ends[i];
            }
        }
        return this;
    }

    /** Reads a line of COPY, taking its escapes out in place. */
    Tuple read(byte[] line, List<Column> ofTable) {
        reset(line, ofTable);
        for (int i = 0, at = 0; i < columns.size(); i++, at++) {
            starts[i] = line[at] == '\\' && line[at + 1] == 'N' ? NULL : at;
            int end = at;
            for (; line[at] != '\t' && line[at] != '\n'; at++) {
                line[end++] = line[at] == '\\'
                        ? (byte) "\\\b\f\n\r\t\013".charAt(Math.max(0, "\\bfnrtv".indexOf(line[++at])))
                        : line[at];
            }
            ends[i] = end;
        }
        return this;
    }

    /** Shows one value, in the server's text form. Only that column may be read. */
    Tuple of(String value, int column, List<Column> ofTable) {
        reset(value.getBytes(UTF_8), ofTable);
        starts[column] = 0;
        ends[column] = bytes.length;
        return this;
    }

    @Override
    public boolean has(int column) {
        return starts[column] != NOT_SENT;
    }

    @Override
    public void put(int column, Item item) {
        SqlType type = columns.get(column).type();
        int start = starts[column];
        int end = ends[column];
        if (start == NULL) {
            Values.putNull(type, item);
            return;
        }
        switch (type.kind()) {
            case BOOLEAN -> item.value.append(bytes[start] == 't' ? "true" : "false");
            case INTEGER, DECIMAL, FLOAT, DOUBLE -> putNumber(type, start, end, item);
            case BYTES ->
                item.putBytes(HexFormat.of().parseHex(new String(bytes, start + 2, end - start - 2, US_ASCII)));
            case DATE, TIME, DATETIME, ZONED -> putTime(type, start, end, item);
            case TEXT, JSON, ARRAY, OTHER -> JsonText.quote(bytes, start, end, item.value);
        }
    }

    private void putNumber(SqlType type, int start, int end, Item item) {
        boolean isFinite = isDigit(end - 1);
        if (isFinite) {
            item.value.append(bytes, start, end);
        } else {
            JsonText.quote(bytes, start, end, item.value);
        }
        if (type.kind() == SqlKind.DECIMAL) {
            if (isFinite) {
                Values.noteDecimal(type, item);
            }
        } else if (type.fieldType() != FieldType.INTEGER) {
            item.type(type.fieldType());
        }
    }

    /** Infinity, a year outside 1 to 9999 and 24:00 have no ISO 8601 form, and stay plain text. */
    private void putTime(SqlType type, int start, int end, Item item) {
        boolean isUsual = isDigit(end - 1)
                && (type.kind() == SqlKind.TIME
                        ? bytes[start] != '2' || bytes[start + 1] != '4'
                        : bytes[start + 4] == '-');
        if (!isUsual) {
            JsonText.quote(bytes, start, end, item.value);
            return;
        }
        item.value.append('"');
        if (type.kind() == SqlKind.DATE || type.kind() == SqlKind.TIME) {
            item.value.append(bytes, start, end);
        } else {
            boolean isZoned = type.kind() == SqlKind.ZONED;
            item.value
                    .append(bytes, start, start + DATE_LENGTH)
                    .append('T')
                    .append(bytes, start + DATE_LENGTH + 1, isZoned ? end - UTC_LENGTH : end)
                    .append(isZoned ? "Z" : "");
        }
        item.value.append('"');
        item.type(type.fieldType());
    }

    private boolean isDigit(int at) {
        return bytes[at] >= '0' && bytes[at] <= '9';
    }

    private void reset(byte[] source, List<Column> ofTable) {
        bytes = source;
        columns = ofTable;
        if (starts.length < ofTable.size()) {
            starts = new int[ofTable.size()];
            ends = new int[ofTable.size()];
        }
    }
}
