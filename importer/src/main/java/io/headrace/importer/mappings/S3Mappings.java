package io.headrace.importer.mappings;

import static java.util.Objects.requireNonNullElse;

import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Step;
import java.util.Map;

/** The Amazon S3 origin and destination. */
final class S3Mappings {
    private S3Mappings() {}

    static void source(Options options, Draft draft) {
        Step step = connect(options, draft.addSource("s3").put("bucket", options.text("bucket")));
        String prefix = requireNonNullElse(options.text("commonPrefix|folder"), "");
        String pattern = requireNonNullElse(options.text("prefixPattern|filePattern"), "*");
        boolean isRecursive = pattern.startsWith("**/");
        pattern = isRecursive ? pattern.substring("**/".length()) : pattern;
        if (draft.resolve(pattern).contains("/")) {
            draft.undecided("'pattern' matches names alone. Put the folder in 'path', and set 'recursive' if needed.");
        }
        step.put("path", prefix.isEmpty() ? null : prefix)
                .put("pattern", pattern)
                .put("recursive", isRecursive)
                .put("metadata", options.flag("enableMetaData", false));
        FileMappings.noteOrder(options.choice("objectOrdering", "TIMESTAMP"), draft);
        Options after = options.group("postProcessingConfig");
        FileMappings.afterReading(after, step, "postProcessPrefix");
        if (step.keys().containsKey("archiveTo")) {
            after.choice("archivingOption", "MOVE_TO_PREFIX", Map.of("MOVE_TO_PREFIX", true));
        }
        ReadFormats.carry(options, draft, step);
    }

    static void target(Options options, Draft draft) {
        Step step = connect(options, draft.addTarget("s3").put("bucket", options.text("bucketTemplate|bucket")));
        step.put("root", options.text("commonPrefix|folder"))
                .put("directory", options.expression("partitionTemplate"))
                .put("compression", options.flag("compress", false) ? "gzip" : null);
        if (FileMappings.timeBasis(options, step)) {
            step.put("lateLimit", "36500d"); // In StreamSets, no record is too late for S3.
        }
        WriteFormats.toFiles(options, draft, step);
        FileMappings.noteNames(options, draft);
    }

    private static Step connect(Options options, Step step) {
        String region = options.choice("region", "");
        String endpoint = options.text("endpoint");
        if (options.flag("useRegion", true) && !region.isEmpty()) {
            if (!region.equals("OTHER")) {
                step.put("region", Expressions.lower(region).replace('_', '-'));
            } else if (endpoint != null) {
                step.put("endpoint", endpoint.matches(".*://.*|\\$\\{.*") ? endpoint : "https://" + endpoint);
            }
        }
        Boolean hasKeys = options.choice(
                "credentialMode", "WITH_CREDENTIALS", Map.of("WITH_CREDENTIALS", true, "WITH_IAM_ROLES", false));
        if (Boolean.TRUE.equals(hasKeys)) {
            step.put("accessKey", options.secret("awsAccessKeyId|accessKeyId"))
                    .put("secretKey", options.secret("awsSecretAccessKey|secretAccessKey"));
        }
        options.skip("awsAccessKeyId|awsSecretAccessKey");
        return step;
    }
}
