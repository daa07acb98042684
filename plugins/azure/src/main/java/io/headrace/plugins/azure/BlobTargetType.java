package io.headrace.plugins.azure;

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

/** The {@code azure-blob} target. */
public final class BlobTargetType extends Described<BlobTargetType.Config>
        implements TargetType<BlobTargetType.Config> {
    /** The config of an {@code azure-blob} target. */
    public record Config(
            @Setting(doc = "") BlobContainer where,
            @Setting(doc = "") StoreLanding files) {}

    public BlobTargetType() {
        super(
                "azure-blob",
                Config.class,
                "Writes records to Azure Blob or Data Lake Storage, laid out as the files target does. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        config.where().client();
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
        BlobContainer where = config.where();
        return config.files()
                .create(
                        "azure://" + where.client().getAccountName() + "/" + where.container(),
                        where.remote(),
                        () -> new BlobStore(where, false, false),
                        context);
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return FolderProbes.landing(
                config.where().remote(), () -> new BlobStore(config.where(), false, false), config.files());
    }
}
