//! SMPTE timecode, which counts frames and not time.

use shotlock_model::time::Rate;

/// Timecode drops frame numbers at 29.97 and 59.94, so that the count keeps up with the clock.
pub fn is_drop_frame(rate: Rate) -> bool {
    rate.den() == 1001 && [30_000, 60_000].contains(&rate.num())
}

pub fn timebase(rate: Rate) -> u32 {
    (rate.fps().round() as u32).max(1)
}

pub fn timecode(frame: u32, rate: Rate) -> String {
    written(frame, rate, is_drop_frame(rate))
}

/// The frame that a timecode names, and whether the timecode drops frame numbers.
pub fn read(text: &str, rate: Rate) -> Option<(u32, bool)> {
    let numbers = text.trim().split([':', ';', '.']).map(|part| part.parse::<u8>().ok().map(u32::from));
    let [hours, minutes, seconds, frames] = numbers.collect::<Option<Vec<_>>>()?[..] else { return None };
    let (base, minutes, drops) =
        (timebase(rate), hours * 60 + minutes, is_drop_frame(rate) && text.contains([';', '.']));
    let dropped = if drops { base / 15 * (minutes - minutes / 10) } else { 0 };
    Some(((minutes * 60 + seconds).checked_mul(base)?.checked_add(frames)? - dropped, drops))
}

pub fn written(frame: u32, rate: Rate, drops: bool) -> String {
    let (base, mut count) = (u64::from(timebase(rate)), u64::from(frame));
    if drops {
        // This many numbers are skipped in each minute but every tenth.
        let skipped = base / 15;
        let (minute, ten_minutes) = (base * 60 - skipped, base * 600 - 9 * skipped);
        count += skipped * (9 * (count / ten_minutes) + (count % ten_minutes).saturating_sub(skipped) / minute);
    }
    let (seconds, mark) = (count / base, if drops { ';' } else { ':' });
    format!("{:02}:{:02}:{:02}{mark}{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60, count % base)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_counted_as_editors_count_them() {
        let at = |frame, rate: &str| timecode(frame, rate.parse().unwrap());
        assert_eq!(at(14_400, "24000/1001"), "00:10:00:00");
        assert_eq!([1799, 1800, 17_982].map(|frame| at(frame, "29.97")), ["00:00:59;29", "00:01:00;02", "00:10:00;00"]);
        assert_eq!(at(3600, "59.94"), "00:01:00;04");
        let rate = "29.97".parse().unwrap();
        assert!((0..200_000).step_by(599).all(|frame| read(&timecode(frame, rate), rate) == Some((frame, true))));
        assert_eq!(
            ["01:00:00:00", "1:2", "a:b:c:d"].map(|text| read(text, rate)),
            [Some((108_000, false)), None, None]
        );
    }
}
