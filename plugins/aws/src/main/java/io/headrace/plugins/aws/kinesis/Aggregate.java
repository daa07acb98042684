package io.headrace.plugins.aws.kinesis;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.kinesis.model.HashKeyRange;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * The Kinesis Producer Library packs many records into one: four magic bytes, a protobuf message and its MD5. Field 1 of
 * that lists keys, field 2 explicit hash keys, and field 3 records. A record's fields 1 and 2 are indexes into those
 * lists, and its field 3 is the data.
 */
final class Aggregate {
    private static final byte[] MAGIC = HexFormat.of().parseHex("f3899ac2");
    private static final int DIGEST_BYTES = 16;

    /** @param hashKey the one that its producer gave, or no text to go by its key, or null if it was in no aggregate */
    @SuppressWarnings("ArrayRecordComponent") // It is only passed on, never compared.
    record UserRecord(String key, @Nullable String hashKey, byte[] data) {
        /** Kinesis itself placed a record that is in no aggregate. One whose hash key is no number is not known to be astray. */
        boolean isOutside(HashKeyRange range) {
            if (hashKey == null || !hashKey.matches("\\d{0,39}")) {
                return false;
            }
            BigInteger hash = hashKey.isEmpty()
                    ? new BigInteger(1, Md5Utils.computeMD5Hash(key.getBytes(UTF_8)))
                    : new BigInteger(hashKey);
            return hash.compareTo(new BigInteger(range.startingHashKey())) < 0
                    || hash.compareTo(new BigInteger(range.endingHashKey())) > 0;
        }
    }

    private Aggregate() {}

    /** Data that is no sound aggregate is its own one member. */
    static List<UserRecord> unpack(String key, byte[] data) {
        int end = data.length - DIGEST_BYTES;
        List<UserRecord> plain = List.of(new UserRecord(key, null, data));
        if (end <= MAGIC.length || !Arrays.equals(data, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            return plain;
        }
        byte[] packed = Arrays.copyOfRange(data, MAGIC.length, end);
        if (!Arrays.equals(Md5Utils.computeMD5Hash(packed), 0, DIGEST_BYTES, data, end, data.length)) {
            return plain;
        }
        try {
            UnknownFieldSet all = UnknownFieldSet.parseFrom(packed);
            List<ByteString> keys = all.getField(1).getLengthDelimitedList();
            List<ByteString> hashKeys = all.getField(2).getLengthDelimitedList();
            List<UserRecord> members = new ArrayList<>();
            for (ByteString each : all.getField(3).getLengthDelimitedList()) {
                UnknownFieldSet member = UnknownFieldSet.parseFrom(each);
                List<Long> hashKey = member.getField(2).getVarintList();
                members.add(new UserRecord(
                        keys.get(member.getField(1).getVarintList().get(0).intValue())
                                .toStringUtf8(),
                        hashKey.isEmpty()
                                ? ""
                                : hashKeys.get(hashKey.get(0).intValue()).toStringUtf8(),
                        member.getField(3).getLengthDelimitedList().get(0).toByteArray()));
            }
            return members.isEmpty() ? plain : members;
        } catch (InvalidProtocolBufferException | IndexOutOfBoundsException e) {
            return plain;
        }
    }
}
