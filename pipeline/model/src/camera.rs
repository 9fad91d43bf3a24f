//! What a shot asks of the camera.

use serde::{Deserialize, Serialize};

use crate::names::named_enum;

named_enum! {
    Move as "a camera move" {
        Static = "static",
        PushIn = "push-in",
        PullOut = "pull-out",
        PanLeft = "pan-left",
        PanRight = "pan-right",
        TiltUp = "tilt-up",
        TiltDown = "tilt-down",
        TruckLeft = "truck-left",
        TruckRight = "truck-right",
        CraneUp = "crane-up",
        CraneDown = "crane-down",
        OrbitLeft = "orbit-left",
        OrbitRight = "orbit-right",
        ZoomIn = "zoom-in",
        ZoomOut = "zoom-out",
        Follow = "follow",
        Handheld = "handheld",
    }
}

named_enum! {
    /// From the widest to the closest.
    ShotSize as "a shot size" {
        ExtremeWide = "extreme-wide",
        Wide = "wide",
        Full = "full",
        Medium = "medium",
        MediumCloseUp = "medium-close-up",
        CloseUp = "close-up",
        ExtremeCloseUp = "extreme-close-up",
    }
}

named_enum! {
    Angle as "a camera angle" {
        Low = "low",
        High = "high",
        Overhead = "overhead",
        Dutch = "dutch",
        OverTheShoulder = "over-the-shoulder",
        PointOfView = "point-of-view",
    }
}

named_enum! {
    Speed as "a camera speed" { Slow = "slow", Fast = "fast" }
}

/// What is `None` was not asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Camera {
    #[serde(rename = "move")]
    pub camera_move: Option<Move>,
    pub size: Option<ShotSize>,
    pub angle: Option<Angle>,
    pub speed: Option<Speed>,
}
