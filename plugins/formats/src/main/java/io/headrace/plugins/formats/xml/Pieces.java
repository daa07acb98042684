package io.headrace.plugins.formats.xml;

import io.headrace.engine.value.TextBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringTokenizer;
import org.agrona.collections.IntArrayQueue;

/**
 * Rearranges an element's content, which was written key by key, into the order that its {@code xml|order} gives.
 * A stage may have edited the content since, so whatever the order does not account for is kept too.
 */
final class Pieces {
    /** The most keys that one record may have in elements with an order. Each takes about 200 bytes of heap. */
    static final int MAX_KEYS = 200_000;

    /** The spans of each key's elements that are still to be placed, as starts and ends by turns. */
    private final Map<String, IntArrayQueue> elements = new LinkedHashMap<>();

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
        IntArrayQueue spans = elements.computeIfAbsent(key, unused -> new IntArrayQueue());
        spans.addInt(from - start);
        spans.addInt(out.length() - start);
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
            IntArrayQueue spans = elements.get(word);
            if (lengthIn(word) >= 0) {
                int end = isTextAsRead ? skip(textAt, lengthIn(word)) : text.length();
                out.append(text.array(), textAt, end);
                textAt = end;
            } else if (spans != null && !spans.isEmpty()) {
                out.append(written, spans.pollInt(), spans.pollInt());
            }
        }
        out.append(text.array(), textAt, text.length());
        for (IntArrayQueue spans : elements.values()) {
            while (!spans.isEmpty()) {
                out.append(written, spans.pollInt(), spans.pollInt());
            }
        }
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
