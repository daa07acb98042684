package io.headrace.compare;

import java.util.List;
import java.util.zip.CRC32C;

/** The number of some records and the sum of their checksums. Order does not count, since connections interleave. For one thread. */
final class BodyDigest {
    private final CRC32C checksum = new CRC32C();
    private long count;
    private long sum;

    static BodyDigest of(List<byte[]> bodies) {
        BodyDigest digest = new BodyDigest();
        bodies.forEach(digest::add);
        return digest;
    }

    void add(byte[] body) {
        add(body, 0, body.length);
    }

    void add(byte[] bytes, int offset, int length) {
        checksum.reset();
        checksum.update(bytes, offset, length);
        sum += checksum.getValue();
        count++;
    }

    void addAll(BodyDigest other) {
        sum += other.sum;
        count += other.count;
    }

    long count() {
        return count;
    }

    /** Compares these records with those that came back. A sum cannot tell how many records changed, so any change counts as one. */
    Results.Losses lossesIn(BodyDigest read) {
        long changed = count == read.count && sum != read.sum ? 1 : 0;
        return new Results.Losses(count, Math.max(0, count - read.count), Math.max(changed, read.count - count));
    }
}
