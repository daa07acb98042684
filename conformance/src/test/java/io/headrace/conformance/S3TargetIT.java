package io.headrace.conformance;

import io.headrace.conformance.systems.Landed;
import io.headrace.conformance.systems.S3Bucket;

class S3TargetIT extends StoreTargetSuite {
    @Override
    protected Landed newDestination() throws Exception {
        return new Landed(new S3Bucket());
    }
}
