package io.headrace.plugins.formats.xml;

import io.headrace.engine.value.TextBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringTokenizer;
import org.agrona.collections.IntArrayList;

/**
 * An element's content as it was written key by key, which it then puts into the order of the element's {@code xml|order}.
 * A stage may have edited the content since, so whatever the order does not account for is kept too.
 */
final class Pieces {
    /** The most keys that one record may have in elements with an order. Each takes about 200 bytes of heap. */
    static final int MAX_KEYS = 200_000;

    /** The spans of one key's elements, as starts and ends by turns. */
    private static final class Spans {
        final IntArrayList bounds = new IntArrayList(2, IntArrayList.DEFAULT_NULL_VALUE);
        int taken;
    }

    private final Map<String, Spans> elements = new LinkedHashMap<>();
    private final TextBuffer text = new TextBuffer();
    private final TextBuffer out;
    private final int start;

    Pieces(TextBuffer out) {
        this.out = out;
        this.start = out.length();
    }

    int keys() {
        return elements.size();
    }

    /** Notes the element that has just been written from {@code from} on. */
    void addElement(String key, int from) {
        IntArrayList bounds = elements.computeIfAbsent(key, unused -> new Spans()).bounds;
        bounds.addInt(from - start);
        bounds.addInt(out.length() - start);
    }

    /** Takes back the text that has just been written from {@code from} on. */
    void addText(int from) {
        text.append(out.array(), from, out.length());
        out.truncate(from);
    }

    void arrange(String order) {
        byte[] written = Arrays.copyOfRange(out.array(), start, out.length());
        out.truncate(start);
        // Text that a stage has changed would be cut in the wrong places, so it stays whole, where its first run was.
        boolean isTextAsRead = hasLengthsOfText(order);
        int textAt = 0;
        for (StringTokenizer words = new StringTokenizer(order); words.hasMoreTokens(); ) {
            String word = words.nextToken();
            Spans spans = elements.get(word);
            if (lengthIn(word) >= 0) {
                int end = isTextAsRead ? skip(textAt, lengthIn(word)) : text.length();
                out.append(text.array(), textAt, end);
                textAt = end;
            } else if (spans != null && spans.taken < spans.bounds.size()) {
                putNext(spans, written);
            }
        }
        out.append(text.array(), textAt, text.length());
        for (Spans spans : elements.values()) {
            while (spans.taken < spans.bounds.size()) {
                putNext(spans, written);
            }
        }
    }

    private void putNext(Spans spans, byte[] written) {
        out.append(written, spans.bounds.getInt(spans.taken), spans.bounds.getInt(spans.taken + 1));
        spans.taken += 2;
    }

    private boolean hasLengthsOfText(String order) {
        int at = 0;
        for (StringTokenizer words = new StringTokenizer(order); words.hasMoreTokens() && at >= 0; ) {
            at = skip(at, lengthIn(words.nextToken()));
        }
        return at == text.length();
    }

    /** The offset after so many characters of the escaped text, or -1 if it has fewer. */
    private int skip(int from, int characters) {
        byte[] bytes = text.array();
        int at = from;
        for (int left = characters; left > 0; left--) {
            if (at == text.length()) {
                return -1;
            }
            boolean isEscape = bytes[at] == '&';
            do {
                at++;
            } while (at < text.length() && (isEscape ? bytes[at - 1] != ';' : (bytes[at] & 0xC0) == 0x80));
        }
        return at;
    }

    /** The length that a word of the order gives, or -1 for a name. No XML name starts with a digit. */
    private static int lengthIn(String word) {
        return word.length() < 10 && word.chars().allMatch(c -> c >= '0' && c <= '9') ? Integer.parseInt(word) : -1;
    }
}
