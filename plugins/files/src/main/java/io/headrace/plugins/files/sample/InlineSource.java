package io.headrace.plugins.files.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Content;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.Digests;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.format.Records;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;

/** Stores the config's text. Its position is the text's digest, and how many of the text's records are stored. */
final class InlineSource implements PollingType.Source {
    private static final String POSITION = "text";
    private static final String PLACE = "text";

    private final Rest rest = new Rest();
    private final TextBuffer text = new TextBuffer();
    private final InlineType.Config config;
    private final Inlet inlet;
    private final String stream;
    private final String digest;
    private boolean isDone;

    InlineSource(InlineType.Config config, Inlet inlet) {
        byte[] bytes = config.text().text().getBytes(UTF_8);
        this.config = config;
        this.inlet = inlet;
        this.stream = requireNonNullElse(config.stream(), inlet.id());
        this.digest = HexFormat.of().formatHex(Digests.sha256().digest(bytes));
        text.append(bytes, 0, bytes.length);
    }

    @Override
    public boolean poll() throws IOException {
        if (isDone || !rest.isOver()) {
            return false;
        }
        StoredDocument stored = inlet.position(POSITION);
        Duration interval = config.interval();
        if (stored == null || !stored.text("digest").equals(digest)) {
            store(0);
        } else if (!stored.flag("whole")) {
            store(stored.whole("taken"));
        } else if (interval != null) {
            store(0);
        } else {
            end(stored.whole("taken"), 0, 0); // A flow that finishes the run at this event needs one in every run.
        }
        isDone = interval == null;
        rest.begin(requireNonNullElse(interval, Duration.ZERO));
        return false;
    }

    @Override
    public Duration pause() {
        return isDone ? Rest.IDLE : rest.left();
    }

    /** Stores the text's records, apart from the first ones, which an earlier run has stored. */
    private void store(long storedBefore) throws IOException {
        // The config is already decoded, so another charset would only garble it.
        ReadOptions reading = config.reading().charset() == null
                ? config.reading()
                : config.reading().with("charset", UTF_8);
        long taken = 0;
        long good = 0;
        long bad = 0;
        try (Records input = new Records(config.format(), Content.of(text), reading, inlet.limits())) {
            for (boolean canGoOn = true; canGoOn; ) {
                Item item;
                try {
                    item = input.next();
                } catch (HeadraceException unreadable) {
                    item = new Item();
                    item.reject(text.array(), 0, Math.min(text.length(), Records.KEPT_OF_OVERSIZED), unreadable);
                    canGoOn = false;
                }
                if (item == null) {
                    break;
                }
                if (++taken > storedBefore) {
                    good += item.fault == null ? 1 : 0;
                    bad += item.fault == null ? 0 : 1;
                    inlet.add(stream, Map.of(), item, PLACE);
                }
                if (inlet.isFull()) {
                    commit(taken, false);
                }
            }
        }
        end(taken, good, bad);
    }

    private void end(long taken, long good, long bad) throws IOException {
        inlet.addEvent("no-more-data", 2, Documents.object("record-count", good, "error-count", bad));
        commit(taken, true);
    }

    private void commit(long taken, boolean isWhole) throws IOException {
        inlet.commit(POSITION, Documents.object("digest", digest, "taken", taken, "whole", isWhole));
    }
}
