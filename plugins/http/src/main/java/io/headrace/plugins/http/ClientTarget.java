package io.headrace.plugins.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.headrace.engine.Limits;
import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Progress;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.Backoff;
import io.headrace.kit.config.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends what it has gathered at each flush, and commits at once. The bounds of a batch are journaled before it goes, so that after a
 * failure or a crash the same records go under the same key.
 */
final class ClientTarget implements Target.Recovering, Target.Paced, Target.Timed {
    /** Below what most servers take. */
    private static final int FULL_BYTES = 512 << 10;

    /** After this many retries the flow starts afresh, which would also repeat the requests that went before in the same flush. */
    private static final int RETRIES_IN_PLACE = 3;

    private static final Backoff BACKOFF = Backoff.ofMillis(100, 10_000);
    private static final Set<Integer> BLAMES_RECORD = Set.of(400, 409, 413, 422);
    private static final Limits LIMITS = Settings.defaults(Limits.class);

    /** {@code micros} tells the record from one that had its position before the journal was restored. */
    private record PendingRecord(Caller.RequestHead request, long position, String part, long micros, String json) {}

    private final ClientTargetType.Config config;
    private final TargetContext context;
    private final Caller caller;
    private final List<PendingRecord> gathered = new ArrayList<>();
    private long gatheredBytes;
    private boolean hasSent;
    private long unsettledFrom;
    private long unsettledThrough;

    ClientTarget(ClientTargetType.Config config, TargetContext context) {
        this.config = config;
        this.context = context;
        this.caller = new Caller(config.endpoint(), /* hasBody= */ true);
    }

    @Override
    public @Nullable Progress stored() {
        return context.committed();
    }

    @Override
    public void recover() {
        StoredDocument batch = context.noted();
        Progress progress = stored();
        if (batch != null
                && progress != null
                && batch.whole("generation") == progress.generation()
                && batch.whole("through") > progress.seq()) {
            unsettledFrom = batch.whole("from");
            unsettledThrough = batch.whole("through");
        }
    }

    @Override
    public long unsettledFrom() {
        return unsettledFrom;
    }

    @Override
    public long unsettledThrough() {
        return unsettledThrough;
    }

    @Override
    public void write(FlowRecord record) {
        PendingRecord entry = new PendingRecord(
                caller.requestFor(record),
                record.position(),
                record.part(),
                record.receivedAt().micros(),
                record.fields().json().toString());
        gathered.add(entry);
        gatheredBytes += entry.json().length();
    }

    @Override
    public boolean isFull() {
        return gathered.size() >= config.batchSize()
                || gatheredBytes >= FULL_BYTES
                || (!gathered.isEmpty() && last(gathered).position() == unsettledThrough);
    }

    @Override
    public List<Refusal> flush() throws IOException {
        if (gathered.isEmpty()) {
            return List.of();
        }
        if (config.batchSize() > 1) {
            context.note(Documents.object(
                    "generation",
                    requireNonNull(stored()).generation(),
                    "from",
                    gathered.get(0).position(),
                    "through",
                    last(gathered).position()));
        }
        List<Refusal> refusals = new ArrayList<>();
        for (int start = 0, end = 1; end <= gathered.size(); end++) {
            if (end == gathered.size()
                    || end - start == config.batchSize()
                    || !gathered.get(end).request().equals(gathered.get(start).request())) {
                deliver(gathered.subList(start, end), refusals);
                start = end;
            }
        }
        gathered.clear();
        gatheredBytes = 0;
        hasSent = true;
        return refusals;
    }

    @Override
    public boolean onTime(long nowNanos) {
        return hasSent;
    }

    @Override
    public long nanosUntilTime(long nowNanos) {
        return Long.MAX_VALUE; // Only a flush makes a commit due.
    }

    @Override
    public Duration commitInterval() {
        return Duration.ZERO;
    }

    @Override
    public void commit(Progress through, boolean last) throws IOException {
        context.commit(through);
        hasSent = false;
    }

    /** A batch that is refused goes again in halves, until the records at fault stand alone. */
    private void deliver(List<PendingRecord> batch, List<Refusal> refusals) throws IOException {
        RecordFault fault = send(batch);
        if (fault != null && batch.size() == 1) {
            refusals.add(new Refusal(batch.get(0).position(), batch.get(0).part(), fault));
        } else if (fault != null) {
            deliver(batch.subList(0, batch.size() / 2), refusals);
            deliver(batch.subList(batch.size() / 2, batch.size()), refusals);
        }
    }

    /** Returns why the server refuses these records, or null once it has them. */
    private @Nullable RecordFault send(List<PendingRecord> batch) throws IOException {
        boolean isLines = config.format() == ClientTargetType.BodyLayout.NDJSON;
        Caller.RequestHead request = batch.get(0)
                .request()
                .with("content-type", isLines ? "application/x-ndjson" : "application/json")
                .with("idempotency-key", key(batch));
        boolean isArray = !isLines && config.batchSize() > 1;
        byte[] body = batch.stream()
                .map(PendingRecord::json)
                .collect(Collectors.joining(
                        isLines ? "\n" : ",", isArray ? "[" : "", isLines ? "\n" : isArray ? "]" : ""))
                .getBytes(UTF_8);
        for (int retries = 0; ; retries++) {
            try (HttpAnswer answer = caller.send(request, body)) {
                byte[] said = answer.body(LIMITS);
                StatusAction action =
                        StatusAction.chosen(config.onStatus(), answer.status()).orElse(usual(answer.status()));
                if (action == StatusAction.ACCEPT || action == StatusAction.ERROR) {
                    return action == StatusAction.ACCEPT ? null : answer.fault(said);
                }
                context.waitToRetry(BACKOFF.pause(retries, answer.retryAfter()), answer.describe());
                if (retries == RETRIES_IN_PLACE) {
                    throw new IOException(answer.describe());
                }
            }
        }
    }

    private StatusAction usual(int status) {
        boolean namesNothing =
                (status == 404 || status == 410) && config.endpoint().url().needsRecord();
        return status / 100 == 2
                ? StatusAction.ACCEPT
                : BLAMES_RECORD.contains(status) || namesNothing ? StatusAction.ERROR : StatusAction.STALL;
    }

    private String key(List<PendingRecord> batch) {
        Progress progress = requireNonNull(stored());
        StringBuilder identity = new StringBuilder(String.join(
                " ", progress.journal(), context.flowIds().get(0), context.id(), "" + progress.generation()));
        batch.forEach(entry -> identity.append(' ')
                .append(entry.position())
                .append(entry.part())
                .append('@')
                .append(entry.micros()));
        return UUID.nameUUIDFromBytes(identity.toString().getBytes(UTF_8)).toString();
    }

    private static PendingRecord last(List<PendingRecord> entries) {
        return entries.get(entries.size() - 1);
    }
}
