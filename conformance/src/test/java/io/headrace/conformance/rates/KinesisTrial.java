package io.headrace.conformance.rates;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.headrace.plugins.aws.KinesisStream;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;
import software.amazon.awssdk.services.kinesis.model.GetRecordsResponse;
import software.amazon.awssdk.services.kinesis.model.Shard;
import software.amazon.awssdk.services.kinesis.model.ShardIteratorType;

/** The {@code kinesis} source beside Amazon's client. One shard has all the records. */
final class KinesisTrial extends SourceTrial {
    /** Kinesis answers five requests a second for each shard, although kinesalite does not enforce that. */
    private static final long GAP_NANOS = MILLISECONDS.toNanos(200);

    private final KinesisStream stream = new KinesisStream();

    KinesisTrial(int count) throws IOException {
        super(count);
        Orders.batches(count, 500).forEach(stream::send);
    }

    @Override
    String keys() {
        return stream.keys().replace(stream.address(), stream.serverAddress());
    }

    @Override
    void read(SyncedLog log) throws IOException {
        int taken = 0;
        for (Shard shard :
                stream.client.listShards(ask -> ask.streamName(stream.name)).shards()) {
            String iterator = stream.client
                    .getShardIterator(ask -> ask.streamName(stream.name)
                            .shardId(shard.shardId())
                            .shardIteratorType(ShardIteratorType.TRIM_HORIZON))
                    .shardIterator();
            long dueNanos = System.nanoTime();
            for (boolean hasMore = true; hasMore && taken < count; log.sync()) {
                LockSupport.parkNanos(dueNanos - System.nanoTime());
                dueNanos = System.nanoTime() + GAP_NANOS;
                String from = iterator;
                GetRecordsResponse page = stream.client.getRecords(ask -> ask.shardIterator(from));
                for (var record : page.records()) {
                    log.add(record.data().asByteArrayUnsafe());
                    taken++;
                }
                iterator = page.nextShardIterator();
                hasMore = !page.records().isEmpty();
            }
        }
    }
}
