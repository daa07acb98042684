package io.headrace.plugins.aws;

import io.headrace.rig.Landed;
import io.headrace.rig.StoreTargetSuite;

class S3TargetTest extends StoreTargetSuite {
    @Override
    protected Landed newDestination() throws Exception {
        return new Landed(new S3Bucket());
    }
}
