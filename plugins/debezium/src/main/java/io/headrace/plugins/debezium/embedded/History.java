package io.headrace.plugins.debezium.embedded;

import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A source's schema history: one text with an entry on each line, cut into the positions {@code history-0}, {@code
 * history-1} and so on. The {@link Bookmark} says how much of that text counts, so a page that was written just before a
 * crash does no harm. Debezium's threads call {@link #offer}, and the source's thread calls the rest.
 */
final class History {
    /** A page fits the smallest commit even if every character needs an escape. The last page is rewritten as it grows. */
    static final int PAGE_CHARS = 32 << 10;

    private static final String PAGE = "history-";

    private record Offered(@Nullable String ddl, String entry) {}

    /** The entries that were stored when the engine started. */
    final List<String> atStart;

    private final Inlet inlet;
    private final Queue<Offered> offered = new ConcurrentLinkedQueue<>();

    /** The text from the start of the last page on. */
    private final StringBuilder tail = new StringBuilder();

    private long fullPages;
    private long storedChars;

    History(Inlet inlet, long chars) throws IOException {
        this.inlet = inlet;
        StringBuilder text = new StringBuilder();
        for (long page = 0; text.length() < chars; page++) {
            StoredDocument stored = inlet.position(PAGE + page);
            if (stored == null) {
                throw new IOException(
                        "Page " + page + " of the schema history is missing from the journal. " + Failures.WAY_OUT);
            }
            text.append(stored.text("text"));
        }
        text.setLength(Math.toIntExact(chars));
        this.atStart = text.toString().lines().toList();
        this.storedChars = chars;
        this.fullPages = chars / PAGE_CHARS;
        tail.append(text, Math.toIntExact(fullPages * PAGE_CHARS), text.length());
        for (String name : inlet.names()) {
            if (name.startsWith(PAGE) && Long.parseLong(name.substring(PAGE.length())) * PAGE_CHARS >= chars) {
                inlet.forget(name);
            }
        }
    }

    /** Takes an entry, which is ahead of the events that the source has seen. */
    void offer(@Nullable String ddl, String json) {
        // With only ASCII in the text, the end of a page cannot split a surrogate pair.
        StringBuilder ascii = new StringBuilder();
        json.chars().forEach(c -> ascii.append(c < 0x80 ? Character.toString(c) : "\\u%04x".formatted(c)));
        offered.add(new Offered(ddl, ascii.toString()));
    }

    /** Adds the entries up to the first that has this statement, if there is one. */
    void acceptThrough(@Nullable String ddl) {
        boolean isDue = offered.stream().anyMatch(each -> Objects.equals(each.ddl, ddl));
        while (isDue) {
            Offered next = offered.remove();
            tail.append(next.entry).append('\n');
            isDue = !Objects.equals(next.ddl, ddl);
        }
    }

    void acceptAll() {
        for (Offered next = offered.poll(); next != null; next = offered.poll()) {
            tail.append(next.entry).append('\n');
        }
    }

    /** The length of the text, with all that has been accepted. */
    long chars() {
        return fullPages * PAGE_CHARS + tail.length();
    }

    boolean isStored() {
        return storedChars == chars();
    }

    /** Commits the pages that have changed. The inlet must hold no records, since they would go without their offset. */
    void store() throws IOException {
        List<String> pages = new ArrayList<>();
        for (int start = 0; start < tail.length(); start += PAGE_CHARS) {
            pages.add(tail.substring(start, Math.min(tail.length(), start + PAGE_CHARS)));
        }
        for (int i = 0; i < pages.size(); i++) {
            inlet.commit(PAGE + (fullPages + i), Map.of("text", pages.get(i)));
        }
        storedChars = chars();
        int filled = tail.length() / PAGE_CHARS;
        tail.delete(0, filled * PAGE_CHARS);
        fullPages += filled;
    }
}
