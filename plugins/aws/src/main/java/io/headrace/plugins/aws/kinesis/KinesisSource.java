package io.headrace.plugins.aws.kinesis;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.queue.FirstStart;
import io.headrace.kit.queue.MessageFeed;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.ListShardsResponse;
import software.amazon.awssdk.services.kinesis.model.Shard;
import software.amazon.awssdk.services.kinesis.model.StreamDescriptionSummary;

/** Finds a stream's shards, and reads each only once its parents are read, which keeps every key's order. */
final class KinesisSource implements PollingType.Source {
    private static final String STREAM = "stream";

    // Servers that stand in for Kinesis do not all speak the client's CBOR, and only this property asks for JSON.
    static {
        System.getProperties().putIfAbsent("aws.cborEnabled", "false");
    }

    private final Map<String, ShardReader> open = new LinkedHashMap<>();
    private final KinesisType.Config config;
    private final Inlet inlet;
    private final Remote remote;
    private final KinesisClient client;
    private final MessageFeed feed;
    private boolean mustList = true;

    KinesisSource(KinesisType.Config config, Inlet inlet) throws IOException {
        this.config = config;
        this.inlet = inlet;
        this.remote = config.remote();
        this.feed = new MessageFeed(inlet, config.messages());
        this.client = remote.call(() -> config.account().connect(KinesisClient.builder()));
    }

    @Override
    public boolean poll() throws IOException {
        if (mustList) {
            openShards();
            mustList = false;
        }
        for (ShardReader reader : open.values()) {
            if (!inlet.isStopping()) {
                reader.poll();
            }
        }
        // New shards come only of ones that end.
        mustList = open.values().removeIf(ShardReader::hasEnded) || open.isEmpty();
        return mustList || open.values().stream().anyMatch(ShardReader::isBehind);
    }

    @Override
    public Duration pause() {
        return Duration.ofMillis(open.isEmpty() ? 200 : 50);
    }

    @Override
    public void close() {
        client.close();
    }

    private void openShards() throws IOException {
        StreamDescriptionSummary summary = remote.call(
                        () -> client.describeStreamSummary(ask -> ask.streamName(config.dataStream())))
                .streamDescriptionSummary();
        ShardReader.StreamFacts stream =
                new ShardReader.StreamFacts(identify(summary), Duration.ofHours(summary.retentionPeriodHours()));
        Map<String, Shard> listed = remote.call(this::listShards);
        for (String name : inlet.names()) {
            if (!name.equals(STREAM) && !listed.containsKey(name)) {
                StoredDocument position = inlet.position(name);
                if (position != null && !ShardReader.hasEnded(position)) {
                    ShardReader.expire(config.dataStream(), name, position, inlet);
                }
                inlet.forget(name);
            }
        }
        for (Shard shard : listed.values()) {
            boolean isDue = Stream.of(shard.parentShardId(), shard.adjacentParentShardId())
                    .allMatch(parent -> parent == null
                            || !listed.containsKey(parent)
                            || ShardReader.hasEnded(inlet.position(parent)));
            if (isDue && !ShardReader.hasEnded(inlet.position(shard.shardId()))) {
                open.computeIfAbsent(
                        shard.shardId(), id -> new ShardReader(config, shard, stream, client, remote, inlet, feed));
            }
        }
    }

    /** Drops the positions of any other stream, an earlier one of this name too. Returns the time to start at, or 0. */
    private long identify(StreamDescriptionSummary summary) throws IOException {
        String identity =
                config.dataStream() + " " + summary.streamCreationTimestamp().toEpochMilli();
        StoredDocument stored = inlet.position(STREAM);
        if (stored != null && stored.text("identity").equals(identity)) {
            return stored.whole("since");
        }
        open.clear();
        for (String name : inlet.names()) {
            if (!name.equals(STREAM)) {
                inlet.forget(name);
            }
        }
        boolean wasMadeAgain = stored != null && stored.text("identity").startsWith(config.dataStream() + " ");
        long since = config.start() == FirstStart.LATEST && !wasMadeAgain ? System.currentTimeMillis() : 0;
        inlet.commit(STREAM, Documents.object("identity", identity, "since", since));
        return since;
    }

    /** A request for a later page must not name the stream. */
    private Map<String, Shard> listShards() {
        Map<String, Shard> shards = new LinkedHashMap<>();
        for (ListShardsResponse page = client.listShards(ask -> ask.streamName(config.dataStream())); ; ) {
            page.shards().forEach(shard -> shards.put(shard.shardId(), shard));
            String token = page.nextToken();
            if (token == null) {
                return shards;
            }
            page = client.listShards(ask -> ask.nextToken(token));
        }
    }
}
