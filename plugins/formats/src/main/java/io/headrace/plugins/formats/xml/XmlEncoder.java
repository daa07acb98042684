package io.headrace.plugins.formats.xml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.format.Encoder;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.TextBuffer;
import io.headrace.engine.value.Value;
import io.headrace.kit.json.JsonCursor;
import io.headrace.kit.schema.Exact;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Spools each record as one line of XML. A key is an element, repeated for a list, unless it is one of those that reading XML gives. */
final class XmlEncoder implements Encoder {
    private static final Layout LAYOUT = Layout.of(true);
    private static final int MAX_REMEMBERED_NAMES = 4096;
    private static final int MAX_REMEMBERED_NAME_CHARS = 256;
    private static final Pattern DECLARATION = Pattern.compile("ns\\|xmlns(:(?!xml)[A-Za-z_][\\w.-]*)?");

    /** The most attributes of an element, and prefixes in scope. Java's own parser reads no more attributes than this. */
    private static final int MAX_ATTRIBUTES = 10_000;

    /** A name can take seven times the room of its key, and is built whole before it is written. */
    private static final int MAX_KEY_CHARS = 64 << 10;

    private final Map<String, byte[]> names = new HashMap<>();
    private final Set<String> prefixesInScope = new HashSet<>();
    private final JsonCursor root = new JsonCursor();
    private final String recordElement;
    private int orderedKeys;

    XmlEncoder(String recordElement) {
        this.recordElement = recordElement;
    }

    @Override
    public Layout encode(FlowRecord record, TextBuffer out) {
        prefixesInScope.clear();
        orderedKeys = 0;
        element(recordElement, root.wrap(record.fields()), out);
        out.append('\n');
        return LAYOUT;
    }

    private void element(String key, JsonCursor cell, TextBuffer out) {
        boolean hasMarkedKeys = cell.isMap() && hasMarkedKeys(cell);
        List<String> declared = hasMarkedKeys ? declare(cell) : List.of();
        byte[] name = name(key);
        out.append('<').append(name, 0, name.length);
        if (hasMarkedKeys) {
            attributes(cell, out);
        }
        out.append('>');
        if (cell.isMap()) {
            members(cell, hasMarkedKeys, out);
        } else if (cell.isList()) {
            for (JsonCursor each = cell.open().next(); each != null; each = cell.next()) {
                element("item", each, out);
            }
        } else {
            text(cell, out);
        }
        out.append("</").append(name, 0, name.length).append('>');
        for (int i = 0; i < declared.size(); i++) {
            prefixesInScope.remove(declared.get(i));
        }
    }

    private void members(JsonCursor map, boolean hasMarkedKeys, TextBuffer out) {
        String order = hasMarkedKeys ? orderOf(map) : null;
        Pieces pieces = order == null ? null : new Pieces(out);
        for (JsonCursor field = map.open().next(); field != null; field = map.next()) {
            String key = field.key();
            if (field.isList()) {
                for (JsonCursor each = field.open().next(); each != null; each = field.next()) {
                    child(key, each, pieces, out);
                }
            } else if (isText(key, field)) {
                int from = out.length();
                text(field, out);
                if (pieces != null) {
                    pieces.addText(from);
                }
            } else if (!field.isNull() && !(hasMarkedKeys && (isAttribute(key, field) || isOrder(key, field)))) {
                child(key, field, pieces, out);
            }
        }
        if (pieces != null) {
            orderedKeys -= pieces.keys();
            pieces.arrange(requireNonNull(order));
        }
    }

    private void child(String key, JsonCursor cell, @Nullable Pieces pieces, TextBuffer out) {
        int from = out.length();
        element(key, cell, out);
        if (pieces != null) {
            int before = pieces.keys();
            pieces.addElement(key, from);
            orderedKeys += pieces.keys() - before;
            if (orderedKeys > Pieces.MAX_KEYS) {
                throw tooLarge("An element with " + JsonCursor.XML_ORDER + " has over " + Pieces.MAX_KEYS + " keys");
            }
        }
    }

    private static @Nullable String orderOf(JsonCursor map) {
        String order = null;
        for (JsonCursor field = map.open().next(); field != null; field = map.next()) {
            order = isOrder(field.key(), field) ? field.value().string() : order;
        }
        return order;
    }

    private static boolean isOrder(String key, JsonCursor field) {
        return field.isText() && key.equals(JsonCursor.XML_ORDER);
    }

    /** Whether any of a map's keys may be one of those with a bar. */
    private static boolean hasMarkedKeys(JsonCursor map) {
        for (int at = map.start(); at < map.end(); at++) {
            if (map.json()[at] == '|') {
                return true;
            }
        }
        return false;
    }

    private static boolean isText(String key, JsonCursor field) {
        return field.isText() && (key.equals(Element.TEXT) || key.equals(Element.DISPLACED_TEXT));
    }

    private static boolean isAttribute(String key, JsonCursor field) {
        return isDeclaration(key, field)
                || (key.startsWith(Element.ATTRIBUTE)
                        && !key.equals("attr|xmlns")
                        && !field.isMap()
                        && !field.isList()
                        && !field.isNull());
    }

    private static boolean isDeclaration(String key, JsonCursor field) {
        return key.startsWith(Element.NAMESPACE)
                && field.isText()
                && DECLARATION.matcher(key).matches()
                && (key.endsWith("|xmlns") || !field.value().isEmptyText());
    }

    /** Brings the prefixes that a map declares into scope, and returns those that were not in scope before. */
    private List<String> declare(JsonCursor map) {
        List<String> added = new ArrayList<>();
        for (JsonCursor field = map.open().next(); field != null; field = map.next()) {
            String key = field.key();
            String prefix = key.substring(key.indexOf(':') + 1);
            if (isDeclaration(key, field) && prefixesInScope.add(prefix)) {
                added.add(prefix);
                requireFewAttributes(prefixesInScope.size(), map);
            }
        }
        return added;
    }

    /** Of duplicate keys the last is written, since an element can have an attribute only once. */
    private void attributes(JsonCursor map, TextBuffer out) {
        Map<String, Integer> lastStarts = new HashMap<>();
        for (JsonCursor field = map.open().next(); field != null; field = map.next()) {
            String key = field.key();
            if (isAttribute(key, field)) {
                lastStarts.put(key, field.start());
                requireFewAttributes(lastStarts.size(), map);
            }
        }
        for (JsonCursor field = lastStarts.isEmpty() ? null : map.open().next(); field != null; field = map.next()) {
            String key = field.key();
            if (lastStarts.getOrDefault(key, -1) == field.start()) {
                byte[] name = key.startsWith(Element.NAMESPACE)
                        ? key.substring(Element.NAMESPACE.length()).getBytes(UTF_8)
                        : name(key.substring(Element.ATTRIBUTE.length()));
                text(field, out.append(' ').append(name, 0, name.length).append("=\""));
                out.append('"');
            }
        }
    }

    private static void requireFewAttributes(int count, JsonCursor map) {
        if (count > MAX_ATTRIBUTES) {
            throw tooLarge(Names.quote(map.place()) + " has over " + MAX_ATTRIBUTES + " attributes or namespaces");
        }
    }

    private static RecordFault tooLarge(String cause) {
        return new RecordFault(
                ErrorCode.RECORD_TOO_LARGE.name(),
                cause + ", which is the most for XML. Reshape the record, or write it as json.");
    }

    private byte[] name(String key) {
        if (key.length() > MAX_KEY_CHARS) {
            throw tooLarge("The key " + Names.quote(key) + " has over " + MAX_KEY_CHARS + " characters");
        }
        int colon = key.indexOf(':');
        if (colon > 0 && (key.startsWith("xml:") || prefixesInScope.contains(key.substring(0, colon)))) {
            return (key.substring(0, colon + 1) + escapeName(key.substring(colon + 1))).getBytes(UTF_8);
        }
        if (key.length() > MAX_REMEMBERED_NAME_CHARS) {
            return escapeName(key).getBytes(UTF_8);
        }
        if (names.size() == MAX_REMEMBERED_NAMES) {
            names.clear();
        }
        return names.computeIfAbsent(key, unused -> escapeName(key).getBytes(UTF_8));
    }

    /** What a name cannot hold is written as in SQL/XML: a space is {@code _x0020_}. */
    private static String escapeName(String key) {
        StringBuilder name = new StringBuilder(key.isEmpty() ? "_" : "");
        for (int i = 0; i < key.length(); i++) {
            char c = key.charAt(i);
            boolean isLetter = Character.isLetter(c)
                    && (c < 0x80
                            || (c >= 0xC0 && c < 0x132)
                            || (c >= 0x134 && c < 0x17F && c != 0x13F && c != 0x140 && c != 0x149)
                            || (c >= 0x3B1 && c <= 0x3CE)
                            || (c >= 0x410 && c <= 0x44F)
                            || (c >= 0x4E00 && c <= 0x9FA5));
            boolean fits = isLetter || c == '_' || (i > 0 && (c == '-' || c == '.' || (c >= '0' && c <= '9')));
            name.append(
                    fits
                            ? Character.toString(c)
                            : "_x" + HexFormat.of().withUpperCase().toHexDigits(c) + "_");
        }
        return name.toString();
    }

    private static void text(JsonCursor cell, TextBuffer out) {
        if (cell.isNull()) {
            return;
        }
        Value value = Exact.text(cell, true);
        byte[] text = value.textBytes();
        int clean = value.textStart();
        for (int at = clean; at < value.textEnd(); at++) {
            byte c = text[at];
            boolean isNonCharacter = c == (byte) 0xEF && text[at + 1] == (byte) 0xBF && (text[at + 2] & 0xFF) >= 0xBE;
            if (isNonCharacter || (c >= 0 && c < ' ' && c != '\t' && c != '\n' && c != '\r')) {
                throw new RecordFault(
                        "XML_CHARACTER",
                        cell.place()
                                + " holds a control character that XML cannot. Replace it, or use another format.");
            }
            if (c >= 0 && c <= '>' && (c < ' ' || c == '<' || c == '>' || c == '&' || c == '"')) {
                out.append(text, clean, at)
                        .append(c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : "&#" + c + ";");
                clean = at + 1;
            }
        }
        out.append(text, clean, value.textEnd());
    }
}
