package io.headrace.plugins.aws.s3;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Target;
import io.headrace.engine.flow.TargetContext;
import io.headrace.engine.flow.TargetType;
import io.headrace.engine.record.FlowRecord;
import io.headrace.kit.files.FolderProbes;
import io.headrace.kit.files.StoreLanding;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The {@code s3} target. */
public final class S3TargetType extends Described<S3TargetType.Config> implements TargetType<S3TargetType.Config> {
    /** The config of an {@code s3} target. */
    public record Config(
            @Setting(doc = "") Bucket where,
            @Setting(doc = "") StoreLanding files) {}

    public S3TargetType() {
        super(
                "s3",
                Config.class,
                "Writes records to objects in an S3 bucket, laid out as the files target does. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        config.where().account().verify();
    }

    @Override
    public Effects effects(Config config) {
        return config.files().effects();
    }

    @Override
    public Function<FlowRecord, Map<String, Object>> destination(Config config) {
        return config.files().destination();
    }

    @Override
    public Target create(Config config, TargetContext context) {
        return config.files()
                .create(
                        "s3://" + config.where().bucket(),
                        config.where().remote(),
                        () -> new S3Store(config.where(), false, false),
                        context);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return FolderProbes.landing(
                config.where().remote(), () -> new S3Store(config.where(), false, false), config.files());
    }
}
