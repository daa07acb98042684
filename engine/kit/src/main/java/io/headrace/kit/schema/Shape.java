package io.headrace.kit.schema;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FieldNotes;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Trees;
import io.headrace.kit.json.FieldKeys;
import io.headrace.kit.json.JsonCursor;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The narrowest type that holds every value seen at one place, without rounding any. What nothing else holds is a string, of its JSON if need be. */
public final class Shape {

    /** Keys that are really data would make a column each, and a Parquet writer takes memory for every column. */
    private static final int MAX_COLUMNS = 2000;

    /** A file's schema spells out each column's whole path, so long keys count against this as well. */
    private static final int MAX_PATH_CHARS = 1 << 20;

    private static final int MAX_DEPTH = 32;

    /** The most that Spark, DuckDB and the warehouses take. */
    private static final int MAX_PRECISION = 38;

    private static final Set<FieldType> WHOLE =
            EnumSet.of(FieldType.BYTE, FieldType.SHORT, FieldType.INTEGER, FieldType.LONG);
    private static final List<FieldType> BY_WIDTH = List.of(
            FieldType.BYTE,
            FieldType.SHORT,
            FieldType.INTEGER,
            FieldType.LONG,
            FieldType.FLOAT,
            FieldType.DOUBLE,
            FieldType.DECIMAL);

    /** What all the places of one shape have in common. */
    private static final class Totals {
        int columns;
        long pathChars;
        long records;
    }

    private final Totals totals;
    private final int depth;
    private final int pathChars;
    private final List<Shape> children = new ArrayList<>();
    private FieldKeys keys = new FieldKeys();

    /** For a list, its elements in the record with the number {@code countedRecord}, and the most in any record. */
    private long elements;

    private long countedRecord;
    private long mostElements;

    private @Nullable FieldType type;
    private @Nullable FieldType typeOfNull;
    private boolean sawNull;
    private boolean sawLocal;
    private boolean sawOffset;

    private int wholeDigits;
    private int scale;
    private boolean fitsDouble = true;
    private boolean isFinite = true;

    private long perSecond = 1000;
    private long mostPerSecond = 1_000_000_000;

    public Shape() {
        this(new Totals(), 0, 0);
    }

    private Shape(Totals totals, int depth, int pathChars) {
        this.totals = totals;
        this.depth = depth;
        this.pathChars = pathChars;
    }

    /** A {@code LIST_MAP} counts as a {@code MAP}. */
    public FieldType type() {
        FieldType seen = type != null ? type : requireNonNullElse(typeOfNull, FieldType.STRING);
        if (seen == FieldType.DECIMAL || (seen == FieldType.DOUBLE && !fitsDouble)) {
            return isFinite && precision() <= MAX_PRECISION ? FieldType.DECIMAL : FieldType.STRING;
        }
        boolean isBare = children.isEmpty() && (seen == FieldType.MAP || seen == FieldType.LIST);
        return isBare || perSecond > mostPerSecond ? FieldType.STRING : seen;
    }

    public boolean sawNull() {
        return sawNull;
    }

    public List<String> keys() {
        return keys.names();
    }

    /** A map's field by its number, or with 0 a list's element. */
    public Shape child(int number) {
        return children.get(number);
    }

    public int precision() {
        return Math.max(1, wholeDigits + scale);
    }

    public int scale() {
        return scale;
    }

    /** For dates with times, whether they have no zone. Among some that have an offset, those without are in UTC. */
    public boolean isLocal() {
        return sawLocal && !sawOffset;
    }

    /** For times, how many of the unit that they need make a second. */
    public long perSecond() {
        return perSecond;
    }

    public void widen(JsonCursor cell) {
        totals.records += depth == 0 ? 1 : 0;
        if (cell.isNull()) {
            sawNull = true;
            sawLocal = sawLocal
                    || (type == null && FieldNotes.NO_ZONE.equals(cell.notes().get(FieldNotes.ZONE)));
            typeOfNull = type != null ? typeOfNull : plain(cell.notedType());
            if (type == null && typeOfNull == FieldType.DECIMAL) {
                takeStatedSize(cell);
            }
            return;
        }
        if (type == FieldType.STRING) {
            return;
        }
        FieldType noted = cell.notedType();
        FieldType seen = cell.isNumber()
                ? widenNumber(cell, noted != null && BY_WIDTH.contains(noted) ? noted : null)
                : cell.isText()
                        ? (noted == null ? FieldType.STRING : widenText(cell, noted))
                        : cell.isMap() ? FieldType.MAP : cell.isList() ? FieldType.LIST : FieldType.BOOLEAN;
        type = type == null || type == seen ? seen : wider(type, seen);
        if (type == FieldType.MAP || type == FieldType.LIST) {
            widenMembers(cell);
        }
    }

    /**
     * Makes strings of the heaviest lists until no record's lists can take more than {@code mostBytes} in a file. An
     * element takes room for every column of its list, even those that only other elements have.
     */
    public void limitLists(long mostBytes) {
        Map<Shape, Long> listBytes = new LinkedHashMap<>();
        weigh(listBytes);
        long total = listBytes.values().stream().mapToLong(Long::longValue).sum();
        List<Map.Entry<Shape, Long>> lists = new ArrayList<>(listBytes.entrySet());
        lists.sort(Map.Entry.comparingByValue());
        for (int i = lists.size() - 1; total > mostBytes; i--) {
            lists.get(i).getKey().becomeString();
            total -= lists.get(i).getValue();
        }
    }

    /** Returns the bytes that one value takes beyond its own text, and notes those of each list within it. */
    private long weigh(Map<Shape, Long> listBytes) {
        FieldType kind = type();
        if (kind != FieldType.MAP && kind != FieldType.LIST) {
            return 1L + (kind == FieldType.DECIMAL ? 2 * Long.BYTES : kind == FieldType.DOUBLE ? Double.BYTES : 0);
        }
        long bytes = 0;
        for (Shape child : children) {
            bytes += child.weigh(listBytes);
        }
        if (kind == FieldType.LIST) {
            listBytes.put(this, mostElements * bytes);
        }
        return bytes;
    }

    /** Also gives back what the places within it counted against the limits. */
    private void becomeString() {
        type = FieldType.STRING;
        totals.columns -= keys.size();
        for (Shape child : children) {
            totals.pathChars -= keys.size() == 0 ? 0 : child.pathChars;
            child.becomeString();
        }
        children.clear();
        keys = new FieldKeys();
    }

    /** A file is finished by this shape whatever its records hold, so a type that does not suit its text counts for nothing. */
    private FieldType widenText(JsonCursor cell, FieldType noted) {
        try {
            switch (noted) {
                case TIME, DATETIME -> widenTime(noted, cell);
                case DATE -> Exact.days(cell);
                case BYTE_ARRAY -> Exact.bytes(cell, 0);
                case FLOAT, DOUBLE -> isFinite &= Double.isFinite(Exact.fraction(cell));
                case CHAR, ZONED_DATETIME -> {}
                default -> {
                    return FieldType.STRING;
                }
            }
            return noted;
        } catch (RecordFault | DateTimeException | IllegalArgumentException e) {
            return FieldType.STRING;
        }
    }

    private void widenMembers(JsonCursor cell) {
        if (cell.isList() && children.isEmpty()) {
            children.add(new Shape(totals, depth + 1, pathChars + 1));
        }
        elements = countedRecord == totals.records ? elements : 0;
        countedRecord = totals.records;
        int number = -1;
        for (JsonCursor member = cell.open().next(); member != null; member = cell.next()) {
            number = cell.isList() ? 0 : keys.find(member, number + 1);
            number = number == FieldKeys.ABSENT ? addColumn(member.key()) : number;
            if (depth == MAX_DEPTH || number == FieldKeys.ABSENT) {
                becomeString();
                return;
            }
            children.get(number).widen(member);
            elements++;
        }
        mostElements = Math.max(mostElements, elements);
    }

    /** Returns its number, or {@link FieldKeys#ABSENT} if there is no room for it. */
    private int addColumn(String key) {
        int chars = pathChars + 1 + key.length();
        if (totals.columns >= MAX_COLUMNS || totals.pathChars + chars > MAX_PATH_CHARS) {
            return FieldKeys.ABSENT;
        }
        totals.columns++;
        totals.pathChars += chars;
        children.add(new Shape(totals, depth + 1, chars));
        return keys.add(key);
    }

    private FieldType widenNumber(JsonCursor cell, @Nullable FieldType noted) {
        byte[] json = cell.json();
        int first = json[cell.start()] == '-' ? cell.start() + 1 : cell.start();
        int point = cell.end();
        boolean hasExponent = false;
        for (int at = first; at < cell.end(); at++) {
            point = json[at] == '.' ? at : point;
            hasExponent |= json[at] > '9';
        }
        if (hasExponent) {
            widenByExponent(cell);
        } else {
            wholeDigits = Math.max(wholeDigits, json[first] == '0' ? 0 : point - first);
            scale = Math.max(scale, cell.end() - point - 1);
        }
        fitsDouble = fitsDouble && Exact.fitsDouble(cell);
        if (noted == FieldType.DECIMAL) {
            takeStatedSize(cell);
        }
        if (noted != null || hasExponent || point < cell.end()) {
            return requireNonNullElse(noted, FieldType.DOUBLE);
        }
        return point - first < 10 ? FieldType.INTEGER : point - first > 19 ? FieldType.DECIMAL : cell.type();
    }

    private void widenByExponent(JsonCursor cell) {
        try {
            BigDecimal number = cell.value().decimal();
            wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
            scale = Math.max(scale, number.scale());
        } catch (RecordFault tooLong) {
            isFinite = false;
        }
    }

    private void widenTime(FieldType noted, JsonCursor cell) {
        String text = cell.value().string();
        boolean hasOffset =
                Trees.hasOffset(text) && !FieldNotes.NO_ZONE.equals(cell.notes().get(FieldNotes.ZONE));
        sawOffset |= hasOffset;
        sawLocal |= !hasOffset;
        Instant moment = noted == FieldType.TIME
                ? Instant.ofEpochSecond(0, LocalTime.parse(text).toNanoOfDay())
                : Exact.instant(text);
        perSecond = Math.max(
                perSecond,
                moment.getNano() % 1000 != 0 ? 1_000_000_000 : moment.getNano() % 1_000_000 != 0 ? 1_000_000 : 1000);
        mostPerSecond = Math.min(mostPerSecond, Long.MAX_VALUE / (Math.abs(moment.getEpochSecond()) + 2));
    }

    private static FieldType wider(FieldType one, FieldType other) {
        if (!BY_WIDTH.contains(one) || !BY_WIDTH.contains(other)) {
            return FieldType.STRING;
        }
        FieldType widest = BY_WIDTH.get(Math.max(BY_WIDTH.indexOf(one), BY_WIDTH.indexOf(other)));
        return widest == FieldType.FLOAT && (WHOLE.contains(one) || WHOLE.contains(other)) ? FieldType.DOUBLE : widest;
    }

    private static @Nullable FieldType plain(@Nullable FieldType type) {
        return type == FieldType.LIST_MAP ? FieldType.MAP : type;
    }

    private void takeStatedSize(JsonCursor cell) {
        int statedScale = stated(cell, "scale");
        scale = Math.max(scale, statedScale);
        wholeDigits = Math.max(wholeDigits, stated(cell, "precision") - statedScale);
    }

    private static int stated(JsonCursor cell, String attribute) {
        String text = cell.notes().getOrDefault(attribute, "");
        return text.matches("\\d{1,2}") ? Integer.parseInt(text) : 0;
    }
}
