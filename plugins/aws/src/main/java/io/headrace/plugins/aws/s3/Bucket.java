package io.headrace.plugins.aws.s3;

import io.headrace.engine.Names;
import io.headrace.engine.config.Setting;
import io.headrace.kit.config.Inlined;
import io.headrace.kit.remote.Remote;
import io.headrace.plugins.aws.Account;

/** An S3 bucket. */
public record Bucket(
        @Setting(doc = "The bucket's name.") String bucket,
        @Setting(doc = "") Account account) implements Inlined {
    public Bucket {
        if (!bucket.matches("[\\w.-]+")) {
            throw new IllegalArgumentException("bucket: " + Names.quote(bucket)
                    + " is not a bucket's name. Give the name alone, without s3:// or a prefix.");
        }
    }

    Remote remote() {
        return account.remote("The bucket " + bucket);
    }
}
