package io.headrace.plugins.salesforce;

import com.google.protobuf.ByteString;
import io.grpc.StatusRuntimeException;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.kit.queue.FirstStart;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Subscribes to change events after the stored replay id, and stores each id with its event's records. */
final class ChangeSource extends OrgSource {
    /** Salesforce sends a keepalive within 270 seconds. */
    private static final Duration MAX_SILENCE = Duration.ofSeconds(270).plus(Remote.TIMEOUT);

    /** How long one poll waits, and so how late the source notices that the server is stopping. */
    private static final Duration POLL_WAIT = Duration.ofMillis(100);

    private final CdcSourceType.Config config;
    private final RestApi rest;
    private final PubSubApi api;
    private final EventReader reader;
    private final ArrayDeque<Subscription.Delivery> received = new ArrayDeque<>();
    private @Nullable Subscription subscription;
    private ByteString replayId;

    /**
     * With {@code start: latest}, when the source first started, and otherwise 0. Salesforce may give no replay id for
     * minutes. A restart in that time reads from the earliest event, and passes over those before this time.
     */
    private long sinceMillis;

    private long heardNanos;
    private boolean isQuiet;
    private boolean hasWorked;
    private boolean isTokenUntried;

    ChangeSource(CdcSourceType.Config config, RestApi rest, Inlet inlet) {
        super(inlet, config.stream(), "cdc", rest.session().orgId(), config.topic());
        this.config = config;
        this.rest = rest;
        StoredDocument stored = stored();
        this.replayId = stored == null
                ? ByteString.EMPTY
                : ByteString.copyFrom(HexFormat.of().parseHex(stored.text("replayId")));
        this.sinceMillis = stored == null ? 0 : stored.whole("sinceMillis");
        this.api = new PubSubApi(config, rest.session());
        this.reader = new EventReader(api, rest, inlet.limits(), config.fieldAttributes());
    }

    @Override
    boolean read() throws IOException {
        if (received.isEmpty()) {
            receive();
        }
        if (received.isEmpty()) {
            return subscription == null || !hasReachedEnd();
        }
        while (!received.isEmpty() && !inlet.isFull()) {
            Subscription.Delivery delivery = received.remove();
            if (!delivery.schemaId().isEmpty()) {
                String place = "event " + EventReader.show(delivery.replayId()) + " of " + config.topic();
                for (Item item : reader.read(delivery, sinceMillis)) {
                    add(Map.of(), item, place);
                }
            }
            replayId = delivery.replayId().isEmpty() ? replayId : delivery.replayId();
        }
        commitPosition();
        heardNanos = System.nanoTime();
        return true;
    }

    @Override
    public boolean hasTried() {
        return hasWorked;
    }

    @Override
    Duration pauseAfterRead() {
        return Duration.ZERO;
    }

    @Override
    public void close() {
        Remote.close(subscription);
        api.close();
    }

    private void receive() throws IOException {
        if (subscription == null) {
            subscription = subscribe();
            heardNanos = System.nanoTime();
            isQuiet = false;
        }
        try {
            received.addAll(subscription.take(POLL_WAIT));
        } catch (StatusRuntimeException ended) {
            subscription = null;
            recover(ended);
        }
        if (!received.isEmpty()) {
            isQuiet = false;
            isTokenUntried = false;
            hasWorked = true;
        }
    }

    private Subscription subscribe() throws IOException {
        api.requireTopic();
        boolean isFromNow = stored() == null && config.start() == FirstStart.LATEST;
        if (isFromNow) {
            rest.getJson("/", "Check apiVersion."); // The answer tells the time by Salesforce's clock.
            sinceMillis = rest.now().truncatedTo(ChronoUnit.SECONDS).toEpochMilli();
            commitPosition();
        }
        return new Subscription(
                api.newSubscribeCall(), config.topic(), replayId, isFromNow ? FirstStart.LATEST : FirstStart.EARLIEST);
    }

    /** Returns if a new subscription can go on. */
    private void recover(StatusRuntimeException ended) throws IOException {
        if (PubSubApi.isTokenRefused(ended) && !isTokenUntried) {
            rest.session().renew();
            isTokenUntried = true;
        } else if (PubSubApi.isReplayIdRefused(ended) && !replayId.isEmpty()) {
            skipExpired();
        } else {
            throw api.explain(ended);
        }
    }

    private void skipExpired() throws IOException {
        String lost = "it refuses the stored replay id of %s, as it does after three days, so changes may be missing."
                .formatted(config.topic());
        if (config.onExpired() == CdcSourceType.OnExpired.STOP) {
            throw api.refusal(
                    lost + " Set onExpired: earliest to go on, and read the objects again with salesforce-query.");
        }
        inlet.warn("Salesforce's Pub/Sub API: " + lost + " Read the objects again with salesforce-query.");
        inlet.addEvent(
                "salesforce-replay-expired",
                1,
                Documents.object("topic", config.topic(), "replayId", EventReader.show(replayId)));
        replayId = ByteString.EMPTY;
        commitPosition();
    }

    /** A server that has frozen is silent too, so silence counts as the end only if the server still answers. */
    private boolean hasReachedEnd() throws IOException {
        Duration silence = Duration.ofNanos(System.nanoTime() - heardNanos);
        if (silence.compareTo(MAX_SILENCE) > 0) {
            throw api.failure(Remote.SILENT);
        }
        if (!isQuiet && silence.compareTo(config.quietFor()) >= 0) {
            api.requireTopic();
            isQuiet = true;
            isTokenUntried = false;
            hasWorked = true;
        }
        return isQuiet;
    }

    private void commitPosition() throws IOException {
        commit(Documents.object(
                "replayId", HexFormat.of().formatHex(replayId.toByteArray()), "sinceMillis", sinceMillis));
    }
}
