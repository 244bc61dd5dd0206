#![no_main]

use pinnlab::Solution;

// A zero ends the header, and its length is filled in, so that a mutation may lengthen it.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = Solution::load(bytes);
    let Some(end) = bytes.iter().position(|&byte| byte == 0) else { return };
    if let Ok(mut solution) = Solution::load(&[&(end as u64).to_le_bytes(), &bytes[..end], &bytes[end + 1..]].concat())
    {
        pinnlab_fuzz::read(&mut solution);
        if end.is_multiple_of(8) {
            _ = pinnlab::flow::flow(&solution);
        }
    }
});
