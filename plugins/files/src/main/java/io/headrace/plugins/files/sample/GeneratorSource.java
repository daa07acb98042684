package io.headrace.plugins.files.sample;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Makes batches of random records. Its position is the number of records made so far. */
final class GeneratorSource implements PollingType.Source {
    private static final String POSITION = "generated";

    private final Rest rest = new Rest();
    private final Item item = new Item();
    private final List<GeneratedKind> kinds = new ArrayList<>();
    private final List<byte[]> openings = new ArrayList<>();
    private final List<byte[]> steps = new ArrayList<>();
    private final Map<String, String> attributes = new LinkedHashMap<>();
    private final GeneratorType.Config config;
    private final Inlet inlet;
    private final String stream;
    private final long total;
    private final long madeBefore;

    /** Each record is seeded with this plus its number, so neither a restart nor the batch size changes its values. */
    private final long firstSeed;

    private long made;
    private boolean isDone;

    GeneratorSource(GeneratorType.Config config, Inlet inlet) {
        StoredDocument stored = inlet.position(POSITION);
        this.config = config;
        this.inlet = inlet;
        this.stream = requireNonNullElse(config.stream(), inlet.id());
        this.total = config.count() == null ? Long.MAX_VALUE : config.count();
        this.madeBefore = stored == null ? 0 : stored.whole("count");
        this.made = madeBefore;
        this.firstSeed =
                (config.seed() == null ? new SplittableRandom() : new SplittableRandom(config.seed())).nextLong();
        config.attributes().forEach((name, text) -> attributes.put(name.toString(), text));
        config.fields().forEach((name, kind) -> {
            openings.add(Item.opening(name, kinds.size()));
            steps.add(Item.step(name));
            kinds.add(kind);
        });
    }

    @Override
    public boolean poll() throws IOException {
        if (!isDone && rest.isOver()) {
            makeBatch();
            rest.begin(config.interval());
        }
        return !isDone && config.count() != null;
    }

    @Override
    public Duration pause() {
        return isDone ? Rest.IDLE : rest.left();
    }

    private void makeBatch() throws IOException {
        long end = Math.min(total, made + config.batchSize());
        while (made < end && !inlet.isStopping()) {
            inlet.add(stream, attributes, record(made++), inlet.id());
            if (inlet.isFull()) {
                commit();
            }
        }
        isDone = made >= total;
        if (isDone) { // Also in a run that had nothing left to make, for a flow that finishes the run at this event.
            inlet.addEvent("no-more-data", 2, Documents.object("record-count", made - madeBefore, "error-count", 0));
        }
        commit();
    }

    private Item record(long number) {
        SplittableRandom random = new SplittableRandom(firstSeed + number);
        item.clear().value.append('{');
        for (int i = 0; i < kinds.size(); i++) {
            item.value.append(openings.get(i), 0, openings.get(i).length);
            item.enter(0, steps.get(i));
            kinds.get(i).put(number, random, item);
        }
        item.value.append('}');
        return item;
    }

    private void commit() throws IOException {
        inlet.commit(POSITION, Map.of("count", made));
    }
}
