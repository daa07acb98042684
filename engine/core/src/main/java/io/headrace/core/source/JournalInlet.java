package io.headrace.core.source;

import io.headrace.core.block.Block;
import io.headrace.core.block.RecordBatch;
import io.headrace.core.flow.FlowJournal;
import io.headrace.core.flow.Services;
import io.headrace.core.stage.Events;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Disk;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.ErrorAttribute;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.HeaderMap;
import io.headrace.engine.record.Route;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.queue.MessageFeed;
import io.headrace.kit.queue.MessageOptions;
import io.headrace.kit.record.HeaderMapWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.agrona.BufferUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Gathers one source's records, errors and events for the journal. */
final class JournalInlet implements Inlet, AutoCloseable {
    /** A commit of this size, with the record that passes it, usually fits one block, which readers need not copy. */
    private static final int MOST_FULL_BYTES = Block.MAX_BYTES - (64 << 10);

    /** Enough to make a sync worth while, and within the smallest byte budget. */
    private static final int LEAST_FULL_BYTES = 384 << 10;

    /** With a small byte budget, this many sources can still commit at once. */
    private static final int COMMITS_IN_BUDGET = 16;

    /** How many encoded attribute maps to cache, since a change source alternates between its tables. */
    private static final int REMEMBERED_MAPS = 256;

    private final Map<String, MessageFeed> jsonFeeds = new HashMap<>();
    private final RecordBatch batch = new RecordBatch();
    private final FlowRecord record = new FlowRecord(Route.NONE);
    private final IdentityHashMap<Map<String, String>, HeaderMap> encoded = new IdentityHashMap<>();
    private final String id;
    private final String prefix;
    private final GuessLog guesses = new GuessLog();
    private final Services services;
    private final BooleanSupplier stopping;
    private final Consumer<String> warnings;
    private final LongAdder stored;
    private final Refusals refusals;
    private final long fullBytes;

    private Map<String, String> fromFormat = Map.of();
    private long stamp;
    private FlowJournal.@Nullable Append underWay;

    JournalInlet(String id, Services services, BooleanSupplier stopping, Consumer<String> warnings) {
        this.id = id;
        this.prefix = "source/" + id + "/";
        this.services = services;
        this.stopping = stopping;
        this.warnings = warnings;
        this.fullBytes = Math.max(
                LEAST_FULL_BYTES,
                Math.min(MOST_FULL_BYTES, services.limits().inFlightBytes().bytes() / COMMITS_IN_BUDGET));
        this.refusals = new Refusals(services.metrics(), id);
        this.stored = services.metrics()
                .counter("headrace_source_records_total", "Records stored, error records included.", "source", id);
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Limits limits() {
        return services.limits();
    }

    @Override
    public Disk disk() {
        return services.disk();
    }

    @Override
    public Path dataFolder() {
        return services.dataFolder();
    }

    @Override
    public boolean isStopping() {
        return stopping.getAsBoolean();
    }

    @Override
    public List<String> names() {
        return services.journal().names(prefix).stream()
                .map(name -> name.substring(prefix.length()))
                .toList();
    }

    @Override
    public @Nullable StoredDocument position(String name) {
        return services.journal().document(prefix + name);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Comparing the maps by identity keeps this cheap.
    public void add(String stream, Map<String, String> shared, Item item, String place) {
        if (item.role == Item.Role.MARKER) {
            Markers.count(item, services.metrics(), id);
            return;
        }
        if (item.shared != fromFormat || encoded.size() > REMEMBERED_MAPS) {
            fromFormat = item.shared;
            encoded.clear();
        }
        if (!item.warning().isEmpty()) {
            guesses.log(id, place, item.warning(), services.clock().millis());
        }
        HeadraceException fault = item.fault;
        item.load(record, item.stream(stream, id), id, encoded.computeIfAbsent(shared, this::encode));
        if (fault != null) {
            record.attributes().put("intendedStream", stream);
            ErrorAttribute.describe(
                    record.attributes()::put,
                    id,
                    id,
                    fault.code().name(),
                    place + ": " + fault.getMessage(),
                    services.clock().millis());
            refusals.count(fault.code());
        }
        batch.add(record);
    }

    @Override
    public void addJson(String stream, byte[] message, Map<String, String> attributes, String place)
            throws IOException {
        Map<String, String> plain = new LinkedHashMap<>(attributes);
        plain.keySet().removeIf(name -> name.startsWith(HeaderMap.INTERNAL_PREFIX));
        jsonFeeds
                .computeIfAbsent(
                        stream,
                        name -> new MessageFeed(this, new MessageOptions(name, Format.JSON, ReadOptions.DEFAULTS)))
                .add(new BrokerMessage(message, plain, place), null);
    }

    @Override
    public void addEvent(String type, int version, Map<String, Object> fields) {
        batch.add(Events.load(record, new TargetContext.Event(type, version, fields), id, id, services.clock()));
    }

    @Override
    public boolean isFull() {
        return batch.length() >= fullBytes;
    }

    @Override
    public void commit(String name, Map<String, Object> position) throws IOException {
        begin(name, position);
        awaitCommit();
        batch.clear(); // Only now, since a source may repeat a commit that was refused.
    }

    @Override
    public void commitAhead(String name, Map<String, Object> position) throws IOException {
        begin(name, position);
        batch.clear();
    }

    @Override
    public void awaitCommit() throws IOException {
        FlowJournal.Append last = underWay;
        underWay = null;
        if (last != null) {
            stored.add(last.await().count());
        }
    }

    @Override
    public void discard() {
        batch.clear();
    }

    @Override
    public void forget(String name) throws IOException {
        awaitCommit();
        services.journal().remove(prefix + name);
    }

    @Override
    public LongAdder counter(String metric, String help) {
        return services.metrics().counter(metric, help, "source", id);
    }

    @Override
    public void warn(String message) {
        warnings.accept(message);
    }

    @Override
    public void close() throws IOException {
        batch.close();
        awaitCommit();
    }

    private void begin(String name, Map<String, Object> position) throws IOException {
        awaitCommit();
        underWay = services.journal().beginForSource(batch, prefix + name, position);
    }

    private HeaderMap encode(Map<String, String> fromSource) {
        Map<String, String> both = new LinkedHashMap<>(fromSource);
        both.putAll(fromFormat);
        HeaderMapWriter writer = new HeaderMapWriter();
        both.forEach(writer::put);
        byte[] bytes = new byte[writer.length()];
        writer.bytes().getBytes(0, bytes);
        BufferUtil.free(writer.bytes());
        return new HeaderMap().wrap(new UnsafeBuffer(bytes), 0, bytes.length).stamp(++stamp);
    }
}
