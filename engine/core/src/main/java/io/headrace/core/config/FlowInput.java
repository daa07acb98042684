package io.headrace.core.config;

import io.headrace.engine.config.Setting;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A flow's {@code from}: streams of this journal, or else a cluster's topics. */
public record FlowInput(
        @Setting(doc = "") List<StreamPattern> streams,
        @Setting(doc = "", optional = true) @Nullable Component<ClusterType<?>> cluster) {}
