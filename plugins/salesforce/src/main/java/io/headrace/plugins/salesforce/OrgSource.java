package io.headrace.plugins.salesforce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.format.Item;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.RetryLater;
import io.headrace.kit.format.Records;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Stores a source's records with its position. While the journal is full it keeps what it has fetched, because starting
 * again every few seconds would use up the org's logins and requests.
 */
abstract class OrgSource implements PollingType.Source {
    static final String STREAM_DOC = "The stream to write to. Left out, it is the source's id.";
    static final String FIELD_ATTRIBUTES_DOC =
            "Whether each field gets the salesforce.* attributes, which give its type and size.";

    final Inlet inlet;
    private final String stream;
    private final String positionName;
    private @Nullable Map<String, Object> uncommitted;
    private String obstacle = "";

    /** {@code subject} is what a position is valid for. Each subject has a position of its own. */
    OrgSource(Inlet inlet, @Nullable String stream, String... subject) {
        this.inlet = inlet;
        this.stream = requireNonNullElse(stream, inlet.id());
        this.positionName = fingerprint(String.join(" ", subject).toLowerCase(Locale.ROOT));
    }

    static String fingerprint(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }

    /** Does the work of {@link #poll}. A {@link #commit} may end it at any time, and the next call must go on from that position. */
    abstract boolean read() throws IOException;

    @Override
    public final boolean poll() throws IOException {
        try {
            if (uncommitted != null) {
                commit(uncommitted);
            }
            obstacle = "";
            return read();
        } catch (HeadraceException refusal) {
            if (uncommitted == null
                    || (refusal.code() != ErrorCode.NO_SPACE && refusal.code() != ErrorCode.OVERLOADED)) {
                throw refusal;
            }
            obstacle = refusal.getMessage();
            return true;
        }
    }

    @Override
    public final String obstacle() {
        return obstacle;
    }

    @Override
    public final Duration pause() {
        return obstacle.isEmpty() ? pauseAfterRead() : Duration.ofMillis(250);
    }

    abstract Duration pauseAfterRead();

    final @Nullable StoredDocument stored() {
        return inlet.position(positionName);
    }

    final void commit(Map<String, Object> position) throws IOException {
        uncommitted = position;
        inlet.commit(positionName, position);
        uncommitted = null;
    }

    /** A record that is over a limit stops the source, since the records after it would be over it too. */
    final void add(Map<String, String> shared, Item item, String place) throws IOException {
        Limits limits = inlet.limits();
        if (item.own().isOver(limits.attributeBytes().bytes())) {
            throw new RetryLater(
                    place + ": its attributes are over limits.attributeBytes (" + limits.attributeBytes()
                            + "). Raise the limit, or set fieldAttributes: false.",
                    Session.PAUSE_AFTER_REFUSAL);
        }
        if (item.value.length() > limits.maxRequestBytes()) {
            throw new RetryLater(Records.tooLarge(place, limits).getMessage(), Session.PAUSE_AFTER_REFUSAL);
        }
        inlet.add(stream, shared, item, place);
    }
}
