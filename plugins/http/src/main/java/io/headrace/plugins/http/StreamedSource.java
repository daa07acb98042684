package io.headrace.plugins.http;

import static java.util.Objects.requireNonNull;

import io.headrace.engine.HeadraceException;
import io.headrace.engine.format.Item;
import io.headrace.engine.source.PollingType;
import io.headrace.engine.value.TextBuffer;
import io.headrace.kit.PercentEncoding;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.Records;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Keeps one answer open, and stores its lines or server-sent events as they come. */
final class StreamedSource implements PollingType.Source {
    /** After this much silence between messages, a run that is to end takes the stream to be at its present end. */
    private static final Duration QUIET = Duration.ofSeconds(1);

    private final HttpFeed feed;
    private final Messages messages;
    private final TextBuffer arrived = new TextBuffer();
    private @Nullable HttpAnswer answer;
    private Map<String, String> attributes = Map.of();
    private long heardNanos;
    private boolean hasRecords;

    StreamedSource(HttpFeed feed) {
        this.feed = feed;
        this.messages = new Messages(
                feed.inlet.limits(),
                feed.position().map(at -> at.text("lastEventId")).orElse(""),
                this::add);
    }

    @Override
    public boolean poll() throws IOException {
        HttpAnswer open = answer == null ? connect() : answer;
        boolean heard = open.chunks().take(arrived.clear(), QUIET.toNanos());
        boolean ended = open.chunks().hasEnded();
        try {
            messages.take(arrived, ended);
        } finally {
            if (hasRecords) {
                hasRecords = false;
                feed.commit("lastEventId", messages.lastId());
            }
        }
        heardNanos = heard ? System.nanoTime() : heardNanos;
        boolean isOverdue =
                System.nanoTime() - heardNanos > feed.config.silence().toNanos();
        boolean isOwed = !heard && messages.isInMessage();
        if (isOverdue && isOwed) {
            throw new IOException(
                    "The stream from " + Hosts.nameOf(open.url())
                            + " fell silent in the middle of a message. Check that the server is not stalled, or raise silence.");
        }
        if (ended || isOverdue) {
            close();
        }
        return isOwed || (heard && !ended);
    }

    @Override
    public Duration pause() {
        return answer == null ? QUIET : Duration.ZERO;
    }

    @Override
    public void close() {
        CloseHelper.quietClose(answer);
        answer = null;
    }

    private HttpAnswer connect() throws IOException {
        Caller.RequestHead request = feed.request();
        HttpAnswer opened = feed.open(
                messages.lastId().isEmpty()
                        ? request
                        : request.with("last-event-id", PercentEncoding.forHeader(messages.lastId())),
                false);
        answer = opened;
        attributes = opened.attributes("");
        heardNanos = System.nanoTime();
        messages.begin(opened.contentType().startsWith("text/event-stream"));
        return opened;
    }

    private void add(TextBuffer data, Map<String, String> own) throws IOException {
        HttpAnswer from = requireNonNull(answer);
        boolean isText = feed.config.format() == Format.TEXT;
        try (Records records =
                feed.read(isText ? Format.TEXT : Format.JSON, data.array(), 0, data.length(), from.charset())) {
            for (Item item = records.next(); item != null; item = records.next()) {
                own.forEach(item::attribute);
                feed.add(item, attributes, from);
            }
        } catch (HeadraceException unreadable) {
            Item bad = new Item();
            bad.reject(data.array(), 0, data.length(), unreadable);
            feed.add(bad, attributes, from);
        }
        hasRecords = true;
    }
}
